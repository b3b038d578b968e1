"""The security headers of pages."""


def test_the_content_security_policy_allows_no_inline_script_and_no_other_host(db, client):
    policy = client.get("/login/")["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "script-src 'self'" in policy
    assert "unsafe" not in policy
    assert "http" not in policy

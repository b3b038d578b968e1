"""Check that the number of SQL queries of each page and API list does not grow with the number of rows."""

import re
from collections import Counter

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.populated import PopulatedSite

MAX_QUERIES_PER_REQUEST = 30


def summarise_query(sql):
    """Return the first FROM clause of a SELECT statement, or the first keyword of any other statement."""
    return re.search(r"FROM \S+|^\w+", sql.removeprefix("SELECT"))[0]


def count_queries_by_route(site):
    """Return a Counter of query summaries for each GET endpoint, measured on a second request with warm caches."""
    client = site.create_client()
    query_counts_by_route = {}
    for name, url, method in site.list_web_endpoints() + site.list_api_endpoints():
        if method != "get":
            continue
        first_response = client.get(url)
        if first_response.streaming or first_response.status_code != 200:
            continue
        connection.queries_log.clear()
        with CaptureQueriesContext(connection) as queries:
            client.get(url)
        query_counts_by_route[name] = Counter(summarise_query(query["sql"]) for query in queries)
    return query_counts_by_route


def test_query_count_is_bounded_and_independent_of_the_row_count(db):
    site = PopulatedSite()
    before = count_queries_by_route(site)
    site.extend_lists(3)
    after = count_queries_by_route(site)

    assert after.keys() == before.keys() >= {"datasets", "history", "audit", "runs_list", "campaigns_labels_list"}
    added_queries = {name: after[name] - before[name] for name in before if after[name].total() > before[name].total()}
    assert added_queries == {}
    assert {name: counts.total() for name, counts in after.items() if counts.total() > MAX_QUERIES_PER_REQUEST} == {}

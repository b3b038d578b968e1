"""Django settings. `docs/running.md` lists the environment variables."""

from urllib.parse import urlsplit

from django.utils.csp import CSP
from django.utils.functional import lazy

from arsa_site.config import environment, home, paths
from arsa_site.config.environment import env

ARSA_URL = environment.load_public_url()
ARSA_BROKER_URL = environment.load_broker_url()
DEBUG = env.bool("ARSA_DEBUG", False) and not ARSA_URL
# The generated key is loaded lazily, so that a command that needs no database does not create the home directory.
SECRET_KEY = environment.load_secret_key() or lazy(home.load_secret_key, str)()
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
ARSA_PROXY = env.str("ARSA_PROXY", "")  # the IP address whose X-Forwarded-* headers `serve` trusts
if ARSA_URL:
    ALLOWED_HOSTS.append(urlsplit(ARSA_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [ARSA_URL]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(ARSA_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^health$"]
    SECURE_HSTS_SECONDS = 180 * 24 * 60 * 60
    # These checks ask for HSTS on subdomains and for preloading. Both would bind sites that ARSA does not serve.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "arsa_site",
    "arsa_site.accounts",
    "arsa_site.audit",
    "arsa_site.deletions",
    "arsa_site.jobs",
    "arsa_site.uploads",
    "lexicon",
    "annotation",
    "analysis",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "rest_framework",
    "drf_spectacular_sidecar",
]
ARSA_SHARD_SIZE = int(env.str("ARSA_SHARD_SIZE", "") or 250_000)  # reviews per subtask of a distributed run
ARSA_API_RATE = env.str("ARSA_API_RATE", "1200/minute")  # per user and web process
ARSA_CORPUS_MIRROR = env.str("ARSA_CORPUS_MIRROR", "https://raw.githubusercontent.com")

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "arsa_site.monitoring.request_log.log_requests",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "arsa_site.accounts.language.LanguageMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "arsa_site.accounts.access.AccessMiddleware",
    "arsa_site.audit.middleware.ExportLogMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "arsa_site.urls"
WSGI_APPLICATION = "arsa_site.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [paths.TEMPLATES],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "arsa_site.web.template_filters",
                "analysis.templatetags.breakdowns",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"

DATABASES = {"default": environment.load_database_settings()}

MEDIA_ROOT, _DEFAULT_STORAGE = environment.load_storage_settings()
STORAGES = {
    "default": _DEFAULT_STORAGE,
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_PERMISSIONS = 0o600
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5_000
STATIC_URL = "/static/"
STATICFILES_DIRS = [paths.STATIC]
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "home"
# Browsers share cookies between the ports of a host, so Django's default names would clash with other local sites.
SESSION_COOKIE_NAME = "arsa_session"
CSRF_COOKIE_NAME = "arsa_csrf"
LANGUAGE_COOKIE_NAME = "arsa_language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 60 * 60

AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "arsa_site.accounts.forms.get_attempted_username"
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_ENABLE_ADMIN = AXES_VERBOSE = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["arsa_site.api.policy.BearerTokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["arsa_site.api.policy.HasRole"],
    "DEFAULT_THROTTLE_CLASSES": ["arsa_site.api.policy.ApiRateThrottle"],
    "DEFAULT_PAGINATION_CLASS": "arsa_site.api.policy.UncountedPagination",
    "DEFAULT_PARSER_CLASSES": ["arsa_site.api.policy.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_METADATA_CLASS": None,
    "URL_FORMAT_OVERRIDE": None,  # the `format` query parameter selects an export's file format, not a renderer
}
SPECTACULAR_SETTINGS = {
    "TITLE": "ARSA",
    "VERSION": "1",
    "DESCRIPTION": "Create a token under *API tokens* in your menu, and send it as `Authorization: Bearer TOKEN`.",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
}

SECURE_CSP = {
    **dict.fromkeys(["default-src", "base-uri", "frame-ancestors"], (CSP.NONE,)),
    **dict.fromkeys(["script-src", "style-src", "font-src", "connect-src", "form-action"], (CSP.SELF,)),
    "img-src": (CSP.SELF, "data:"),  # Pico CSS embeds its icons as data URLs
}

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ar", "العربية")]
LOCALE_PATHS = [paths.LOCALE]
TIME_ZONE = env.str("ARSA_TIME_ZONE", "UTC")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "arsa_site.config.log_formatter.LinkRedactingFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "arsa_site": {"level": env.str("ARSA_LOG_LEVEL", "INFO" if ARSA_URL or ARSA_BROKER_URL else "WARNING").upper()},
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}

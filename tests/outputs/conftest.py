from tests.reports import *  # noqa: F403

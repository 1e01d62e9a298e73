import httpx
import pytest

from auditor.evidence import Signer
from auditor.service.access import Tokens
from auditor.service.app import create_app
from auditor.service.gate import Capacity
from auditor.service.service import Service
from tests.service.support import ORDINARY, OTHER, REVIEWER, bearer, signing_key


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def signer(tmp_path):
    return Signer(signing_key(tmp_path / "signing.pem"))


@pytest.fixture
def service(tiny_auditor):
    """Makes a client of a new service in this process."""

    def client(token=ORDINARY, quota=1000, signer=None, auditor=tiny_auditor, **capacity):
        tokens = Tokens([ORDINARY, OTHER], [REVIEWER], quota)
        transport = httpx.ASGITransport(create_app(Service(auditor, tokens, Capacity(**capacity), signer)))
        return httpx.AsyncClient(transport=transport, base_url="http://test", headers=token and bearer(token))

    return client

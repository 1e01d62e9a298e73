"""Joins the routes. docs/service.md describes them."""

from fastapi import FastAPI, Response
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from auditor.finding import Finding
from auditor.service import description
from auditor.service.answers import Findings, Pages, VerdictOnly, Verified
from auditor.service.description import refusals
from auditor.service.scans import Scans
from auditor.service.service import Credentials, Service
from auditor.service.site import Site
from auditor.service.uploads import Uploads
from auditor.service.verifying import Verifying
from auditor.service.watch import Watch
from auditor.version import __version__

_DESCRIPTION = (
    "Tests texts for a watermark under this server's keys and alpha. An ordinary token gets verdicts only. "
    "A reviewer's token gets whole findings, and reports."
)
_SIGNED = " Each finding also has `receipt`: a DSSE envelope that `auditor verify` checks."


def create_app(service: Service) -> FastAPI:
    about = _DESCRIPTION + (_SIGNED if service.signer else "")
    app: FastAPI = FastAPIOffline(
        title="pmark-auditor", version=__version__, description=about, redoc_url=None
    )
    scans, uploads, site, reading = Scans(service), Uploads(service), Site(), service.auditor.reading
    for path, route, body, model, answers in (
        ("scan", scans.scan, description.record(reading), Finding | VerdictOnly, refusals(403)),
        ("scan/batch", scans.scan_batch, description.records(reading), Findings, refusals(403)),
        ("report", uploads.report, description.FILE, Pages, refusals(429)),
        ("evidence", uploads.evidence, description.UPLOAD, None, refusals(429) | description.ZIP),
        ("verify", Verifying(service).verify, description.EVIDENCE, Verified, refusals(403, 429)),
    ):
        app.post(f"/v1/{path}", response_model=model, responses=answers, openapi_extra=body)(route)
    app.get("/v1/settings", include_in_schema=False)(uploads.settings)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the encoder is loaded. Needs no token."""
        return {"status": "ok"}

    @app.get("/metrics", response_class=Response)
    async def metrics(credentials: Credentials) -> Response:
        """Prometheus metrics."""
        service.caller(credentials)
        return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    app.get("/", include_in_schema=False)(site.page)
    app.get("/page/{name}", include_in_schema=False)(site.file)
    app.add_middleware(Watch, metrics=service.metrics)
    return app

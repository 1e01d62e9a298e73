"""The HTTP service and its page (extra `server`). docs/service.md describes them."""

"""The peer's job: one email regex over each request body."""

import re

EMAIL = re.compile(rb"\b[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}\b")


def request(flow):
    flow.request.content = EMAIL.sub(b"[REDACTED_EMAIL]", flow.request.content)

"""The parts of a finding that the table, the roster and the pages all put into words."""

import json

from auditor.finding import Finding, Passage


def passages_of(finding: Finding, key: str) -> list[Passage]:
    return [passage for passage in finding.passages if passage.key in (key, None)]


def members_with_evidence(finding: Finding) -> list[str]:
    return list(dict.fromkeys(each.member for each in finding.passages if each.member is not None))


def kept_fields(finding: Finding, longest: int = 300) -> dict[str, str]:
    """As text. Where a group's members differ in one, those with evidence stand for them all."""
    carriers, texts = members_with_evidence(finding), {}
    for name, value in finding.fields.items():
        if isinstance(value, dict):
            value = {member: value[member] for member in carriers if member in value} or value
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        texts[name] = text if len(text) <= longest else f"{text[:longest]}..."
    return texts

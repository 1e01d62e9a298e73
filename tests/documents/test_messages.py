import gzip
from email.message import EmailMessage

import compressed_rtf
import pytest

from auditor.documents import Document, Ignored, Unreadable
from auditor.sentences import split
from tests.documents.outlook import msg
from tests.documents.support import PROSE, SENTENCES, document, items, notes, refusal, sentences, zipped

ENVELOPE = b"From 1234@xxx Mon Mar 02 10:00:00 +0000 2026\n"


def mail(text, sender="A <a@example.org>", html=None):
    message = EmailMessage()
    message["From"], message["Subject"] = sender, "Café"
    message.set_content(text, cte="8bit")
    if html is not None:
        message.add_alternative(html, subtype="html")
    return message


def mbox(*messages, envelope=ENVELOPE):
    return b"".join(envelope + bytes(each).replace(b"\nFrom ", b"\n>From ") + b"\n" for each in messages)


def outcome(found):
    return [(item.id, item.text.strip() if isinstance(item, Document) else type(item)) for item in found]


@pytest.mark.parametrize("html", ["", "<p>&nbsp;</p>", "<p>See the other part.</p>"])
def test_a_plain_part_that_says_more_than_the_html_is_tested(html):
    item = document("a.eml", bytes(mail(PROSE, html=html)))
    assert sentences(item)[-len(SENTENCES) :] == SENTENCES
    assert ("alternative" in notes(item)) == ("other" in html)


def test_a_plain_part_that_repeats_the_html_is_not_tested_twice():
    plain = f"*{PROSE}* <https://example.org/a/very/long/path/that/has/many/words/in/it/all/told>"
    item = document("a.eml", bytes(mail(plain, html=f"<p><b>{PROSE}</b></p>")))
    assert (item.text, item.notes) == (PROSE, ())


@pytest.mark.parametrize("quoting", ["> ", "From: B\nSent: Monday\n\n"])
def test_what_a_reply_quotes_is_marked_as_a_quotation(quoting):
    found = split(document("a.eml", bytes(mail(f"{SENTENCES[0]}\n\n{quoting}{SENTENCES[1]}")))).sentences
    assert [(each.text, each.quoted) for each in (found[0], found[-1])] == [
        (SENTENCES[0], False),
        (SENTENCES[1], True),
    ]


def test_attachments_belong_to_the_sender_and_a_forwarded_message_to_its_own():
    message = mail("One.")
    message.add_related(b"\x89PNG", "image", "png", cid="<logo>")
    message.add_attachment("Two.", filename="a.txt")
    message.add_attachment(mail("Three.", "b@example.org"))
    found = items("a.eml", bytes(message))
    assert [text for _, text in outcome(found)] == ["One.", Ignored, "Two.", "Three."]
    assert [item.source.fields["sender"][0] for item in found] == list("aaab")


@pytest.mark.parametrize("envelope", [ENVELOPE, b"From - Mon Mar  2 10:00:00 2026\n", b"From \n"])
@pytest.mark.parametrize("save", [bytes, gzip.compress, lambda data: data.replace(b"\n", b"\r\n")])
def test_each_message_of_a_mailbox_is_a_document(envelope, save):
    data = mbox(mail("One.\n\nFrom 9:30 on\nNote: it rained."), mail("Two."), envelope=envelope)
    wanted = [("Inbox:1", "One.\n\nFrom 9:30 on\nNote: it rained."), ("Inbox:2", "Two.")]
    assert outcome(items("Inbox", save(data))) == wanted


def test_a_mailbox_with_cr_line_ends_and_padded_lines_keeps_its_messages():
    long = mail("")
    long.set_content(PROSE, cte="quoted-printable")
    found = items("Inbox", mbox(mail("One."), long).replace(b"=\n", b"= \n").replace(b"\n", b"\r"))
    assert outcome(found) == [("Inbox:1", "One."), ("Inbox:2", PROSE)]


def test_a_single_message_with_an_envelope_keeps_its_file_s_name():
    assert document("a.eml", mbox(mail("One."))).id == "a.eml"


def test_a_message_past_the_limit_costs_no_other():
    found = items("a.zip", zipped({"a.mbox": mbox(mail("word\n" * 300_000), mail("Two."))}), file_mb=1)
    assert outcome(found) == [("a.zip/a.mbox:1", Unreadable), ("a.zip/a.mbox:2", "Two.")]


def test_a_sender_is_an_address_whatever_the_name_beside_it():
    data = mbox(mail("One."), mail("Two.", "A <b@example.org>"), mail("Three.", '"Å, B." <A@Example.org>'))
    first, second = items("a.mbox", data, group_by="sender", keep_fields=("subject",))
    assert (first.id, first.text.split(), second.id) == ("a@example.org", ["One.", "Three."], "b@example.org")
    assert first.source.fields == {"subject": "Café"}


@pytest.mark.parametrize(
    "body",
    [
        {"1000": PROSE},
        {"1000": PROSE, "1013": f"<html><p>{PROSE}</p></html>".encode()},
        {"1009": compressed_rtf.compress(rb"{\rtf1\ansi %b\par}" % PROSE.encode())},
    ],
    ids=["plain", "html", "rtf"],
)
def test_an_outlook_message_is_read_in_each_form_of_body(body):
    sender = {"0C1F": "/O=FIRM/CN=A", "0C1A": "A", "5D01": "A@example.org", "0037": "Café"}
    item = document("a.msg", msg(body | sender), keep_fields=("sender", "subject"))
    assert (item.text, item.source.fields) == (PROSE, {"sender": "a@example.org", "subject": "Café"})


def test_an_outlook_message_s_attachments_and_inner_messages_are_read():
    attachments = [{"3707": "é.txt", "3701": b"Two."}, {"3701": {"1000": "Three.", "0C1A": "Björn"}}]
    found = items("a.msg", msg({"1000": "One.", "0C1F": "/O=FIRM", "0C1A": "A", "attachments": attachments}))
    assert outcome(found) == [
        ("a.msg", "One."),
        ("a.msg/é.txt", "Two."),
        ("a.msg/attachment-2.eml", "Three."),
    ]
    assert [item.source.fields["sender"] for item in found] == ["A", "A", "Björn"]


def test_a_signed_outlook_message_is_read_from_its_attachment():
    signed = b'Content-Type: multipart/signed; boundary="b"\r\n\r\n--b\r\n\r\nOne.\r\n--b--\r\n'
    _, item = items("a.msg", msg({"0C1A": "A", "attachments": [{"3707": "smime.p7m", "3701": signed}]}))
    assert (item.text, item.source.fields) == ("One.", {"sender": "A"})


def test_an_outlook_mailbox_gets_advice_of_its_own():
    assert "readpst" in refusal("a.pst", b"!BDN\1\2\3\4SM\x17\0" + bytes(600))


@pytest.mark.parametrize(
    "stamp",
    [
        "[02/03/2026, 10:00:11] ",
        "\u200e[3/2/26, 9:00:11\u202fAM] ",
        "[2.3.2026 klo 10.00.11] ",
        "[10:00, 02/03/2026] ",
        "02.03.26, 10:00 - ",
        "2/3/26, 9:00\u202fp.\xa0m. - ",
        "2026-03-02, 9:00 a.m. - ",
        "2026/3/2 上午9:00 - ",
        "02/03/2026 à 10:00 - ",
    ],
)
def test_a_chat_s_stamps_names_and_notices_stay_out_of_its_messages(stamp):
    lines = [
        "Messages are end-to-end encrypted.",
        "A B: Note: one,\r\n\r\nand more.",
        "\u202a+00 1\u202c: Two. <This message was edited>",
        "A B: <Media omitted>",
        "A B: \u200eimage omitted",
        "A B: Three.",
    ]
    found = items(
        "chat.txt", "".join(f"{stamp}{line}\r\n" for line in lines).encode("utf-8-sig"), group_by="sender"
    )
    assert [type(item) for item in found[:3]] == [Ignored] * 3
    assert outcome(found[3:]) == [("A B", "Note: one,\r\n\r\nand more.\n\nThree."), ("+00 1", "Two.")]


def test_an_ungrouped_chat_gives_each_message_and_then_each_sender_with_several():
    chat = "".join(f"[02/03/2026, 10:00:11] {line}\n" for line in ("A: One.", "B: Two.", "A: Three."))
    found = items("c.txt", chat)
    assert outcome(found) == [
        ("c.txt:1", "One."),
        ("c.txt:2", "Two."),
        ("c.txt:3", "Three."),
        ("c.txt/A", "One.\n\nThree."),
    ]
    assert [item.source.fields["sender"] for item in found] == list("ABAA")
    members = items("private/c.txt", chat)[-1].members
    assert [member.document.source.name for member in members] == ["c.txt:1", "c.txt:3"]


def test_a_dated_diary_is_no_chat():
    diary = f"02/03/2026, 10:00 - {PROSE}\n03/03/2026, 10:00 - It rained."
    assert document("a.txt", diary).text == diary


def test_apple_mail_s_file_and_an_encoding_named_with_a_space_after_it_are_read():
    message = mail("")
    message.set_content(PROSE, cte="base64")
    data = bytes(message).replace(b"base64", b"base64 ")
    assert document("1.emlx", b"%d   \n%b<plist></plist>" % (len(data), data)).text.strip() == PROSE


def test_a_subject_that_is_a_text_in_itself_is_tested():
    message = mail("See above.")
    message.replace_header("Subject", " ".join(SENTENCES[:2]))
    assert sentences(document("a.eml", bytes(message))) == ["See above.", *SENTENCES[:2]]

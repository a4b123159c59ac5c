import struct
from email.message import EmailMessage

import pytest

from citewell.core.errors import InvalidInputError
from citewell.ingestion.archives import MAX_ENTRIES, MAX_UNZIPPED_BYTES
from citewell.ingestion.blocks import Heading, Paragraph
from citewell.ingestion.formats import Source, check_format, read
from tests.support.documents import blocks, word, zipped

OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)
NOTE = zipped({"a.txt": "Hello."})


def with_entry_field(data, offset, form, value):
    changed = bytearray(data)
    struct.pack_into(form, changed, data.rindex(b"PK\x01\x02") + offset, value)
    return bytes(changed)


def texts(found):
    return [(block.location.part, block.text) for block in found if isinstance(block, Paragraph)]


def test_mail_gives_its_headers_one_body_and_its_attachments():
    forwarded = EmailMessage()
    forwarded["Subject"] = "Earlier"
    forwarded.set_content("年假二十天。", charset="gbk")
    mail = EmailMessage()
    mail["Subject"], mail["From"], mail["Date"] = "Büro", "hr@example.org", "Mon, 03 Mar 2025 09:00:00 +0100"
    mail.set_content("Closed on Friday.")
    mail.add_alternative("<p>Closed on <b>Friday</b>.</p>", subtype="html")
    mail.get_payload(1).add_related(b"logo", "image", "png", cid="<logo>", disposition="inline", filename="logo.png")
    mail.add_attachment("Keys are at the desk.", filename="Schlüssel.txt")
    mail.add_attachment(OLD_OFFICE, "application", "msword", filename="old.doc")
    mail.add_attachment(forwarded)
    source = Source("a.eml", mail.as_bytes())
    found = list(read(source))

    assert found[0] == Heading("Büro", 0)
    assert texts(found) == [
        (None, "From: hr@example.org\nDate: Mon, 03 Mar 2025 09:00:00 +0100"),
        (None, "Closed on Friday."),
        ("Schlüssel.txt", "Keys are at the desk."),
        ("attachment.eml", "年假二十天。"),
    ]
    assert source.warnings == ["old.doc is not a type of file that Citewell reads. Save it as DOCX."]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_mail_with_sloppy_headers_is_read_as_written(encoding):
    mail = "Subject: Schöne Grüße\nTo: a@, <\nDate: Monday\n\nDas Büro ist geschlossen."
    assert blocks("a.eml", mail.encode(encoding)) == [
        Heading("Schöne Grüße", 0),
        Paragraph("To: a@, <\nDate: Monday"),
        Paragraph("Das Büro ist geschlossen."),
    ]


async def test_zip_is_read_past_its_bad_members(admin):
    files = {
        "broken.docx": word("")[:-30],
        "__MACOSX/hr/._leave.md": "\0",
        "hr/.DS_Store": "\0",
        "hr/leave.md": "# Leave\n\nIt is 28 days.",
        "setup.exe": "MZ",
        "more.zip": NOTE,
    }
    document = await admin.upload("all.zip", zipped(files))
    chunks = await admin.chunks(document["id"])

    assert document["status"] == "ready"
    assert [name for name in files if name in document["warning"]] == ["broken.docx", "setup.exe"]
    assert [(chunk["location"]["part"], chunk["text"]) for chunk in chunks] == [
        ("hr/leave.md", "It is 28 days."),
        ("more.zip/a.txt", "Hello."),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_member_names_in_an_undeclared_encoding_are_kept(encoding):
    name = "员工手册和年假规定.txt"
    stand_in = "x" * len(name.encode(encoding))
    data = zipped({stand_in: "Hello."}).replace(stand_in.encode(), name.encode(encoding))
    assert texts(blocks("a.zip", data)) == [(name, "Hello.")]


def test_unzipped_size_is_counted_over_the_whole_upload():
    inner = with_entry_field(zipped({"a.txt": "Hello.", "b.bin": "x"}), 24, "<I", MAX_UNZIPPED_BYTES * 2 // 3)
    source = Source("a.zip", zipped({"one.zip": inner, "two.zip": inner}))

    assert texts(read(source)) == [("one.zip/a.txt", "Hello.")]
    assert "two.zip is too large unzipped" in source.warnings[-1]


def test_too_many_entries_are_refused():
    with pytest.raises(InvalidInputError, match="too many files"):
        blocks("a.zip", zipped({str(number): "" for number in range(MAX_ENTRIES + 1)}))


REFUSALS = [
    ("locked.docx", OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "needs a password"),
    ("locked.pptx", OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "needs a password"),
    ("locked.odt", zipped({"META-INF/manifest.xml": "<encryption-data/>"}), "needs a password"),
    ("locked.zip", with_entry_field(NOTE, 8, "<H", 1), "a.txt needs a password"),
    ("old.docx", OLD_OFFICE, "older Office format"),
    ("cut.docx", word("")[:-30], "cut short"),
    ("word.pptx", word(""), "a Word document"),
    ("paper.docx", b"%PDF-1.7\n", "it is a PDF"),
    ("login.pdf", b"<!DOCTYPE html><p>Sign in", "a web page"),
    ("plain.rtf", b"Hello.", "not RTF"),
    ("plain.eml", b"Hello.", "not an e-mail"),
    ("huge.docx", with_entry_field(word(""), 24, "<I", MAX_UNZIPPED_BYTES + 1), "too large unzipped"),
    ("deep.zip", zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": NOTE})})}), "more than 3 deep"),
]


@pytest.mark.parametrize(("name", "data", "reason"), REFUSALS, ids=[name for name, _, _ in REFUSALS])
def test_refusal_names_the_file_and_the_cause(name, data, reason):
    with pytest.raises(InvalidInputError, match=f"{name}.*{reason}"):
        blocks(name, data)


@pytest.mark.parametrize(
    ("name", "target"),
    [("a.DOC", "DOCX"), ("a.ppt", "PPTX"), ("a.msg", "EML"), ("a.pages", "DOCX"), ("a.heic", "JPEG"), ("a.rar", "ZIP")],
)
def test_unsupported_type_says_what_to_save_it_as(name, target):
    with pytest.raises(InvalidInputError, match=f"{name} .* Save it as {target}"):
        check_format(name)

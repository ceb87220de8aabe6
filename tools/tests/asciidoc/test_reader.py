"""What the reader makes of AsciiDoc, and where it says that each thing stands."""

import pytest
from syclspec.model import Listing, Paragraph, Table
from syclspec.readers import asciidoc, read_document


@pytest.fixture
def read(tmp_path):
    def read(text, name="doc.adoc", **others):
        for file, content in {name: text, **{key.replace("_", "."): value for key, value in others.items()}}.items():
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_bytes(content.encode())
        return asciidoc.read(tmp_path / name, tmp_path)

    return read


def blocks(document, kind):
    return [block for section in document.sections for block in section.blocks if isinstance(block, kind)]


def texts(document):
    return [block.text for block in blocks(document, Paragraph)]


def problems(document):
    return [(problem.position.line, problem.rule) for problem in document.problems]


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("*bold* _italic_ `code` #marked#", "bold italic `code` marked"),
        ("snake_case_name and 2*3*4", "snake_case_name and 2*3*4"),
        ("un**con**strained", "unconstrained"),
        (r"\*kept* \{cpp} \<<a>>", "*kept* {cpp} <<a>>"),
        ("[code]#vec<int, 4># [api]#f# [red]#r#", "`vec<int, 4>` `f` r"),
        ("`+__CUDA_ARCH__+` pass:[C++] {cpp}", "`__CUDA_ARCH__` C++ C++"),
        ("pass:[vector<int>] +++<u>u</u>+++", "vector<int> u"),
        ("(C) a--b -> &#8212;", "© a—b → —"),
        ("https://example.org/a_b_c[text] https://example.org.", "text https://example.org."),
        ("((seen)) (((unseen)))x", "seen x"),
        ("{counter:n} {counter:n} {counter:c:A}{counter:c}", "1 2 AB"),
        ("{set:a:b}{a}", "b"),
        ("flink:vkFoo[1] reflink:abs[abs]", "flink:vkFoo[1] reflink:abs[abs]"),
        ("{note-caption} {toc-title}", "Note Table of Contents"),
        (":experimental:\n:hardbreaks-option:\n\nkbd:[Tab] btn:[OK]", "Tab OK"),
        (":hide-uri-scheme:\n\nhttps://example.org/a", "example.org/a"),
        (":doctype: book\n\nifdef::doctype-book[book]\nifdef::doctype-article[article]", "book"),
    ],
)
def test_inline_markup_leaves_its_words(read, written, words):
    assert texts(read(written)) == [words]


def test_an_include_may_start_a_cell(read):
    text = ":a:\n\nifdef::a[]\n|===\na|include::part.txt[]\nafter\na|include::doc.adoc[]\n|===\nendif::[]"
    document = read(text, part_txt="ifdef::b[]\nnever\nendif::[]\nincluded")
    first = blocks(document, Paragraph)[0]
    assert [(line.position.path.name, line.position.line, line.text) for line in first.lines] == [
        ("part.txt", 4, "included"),
        ("doc.adoc", 6, "after"),
    ]
    assert problems(document) == [(7, "broken-include")]


def test_an_author_attribute_gives_the_parts_of_the_name(read):
    assert texts(read("= T\n:author: Ann Bee\n\n{firstname} {authorinitials} {authorcount}")) == ["Ann Bee", "Ann AB 1"]


@pytest.mark.parametrize(("header", "details"), [("", []), ("Cy\nv2, 2021\n", ["Cy", "version 2, 2021"])])
def test_a_chapter_shows_only_its_own_authors_and_revision(read, header, details):
    book = "= Book\nAnn Bee\nv1, 2020\n\ninclude::doc.adoc[leveloffset=1]"
    assert texts(read(f"= Chapter\n{header}\nText.", book_adoc=book)) == [*details, "Text."]


def test_an_underlined_title_brings_the_older_inline_marks(read):
    assert texts(read("Title\n=====\n\n`a_b_ *c*` +d+ 'e'")) == ["`a_b_ *c*` `d` e"]


def test_sections_in_each_spelling(read):
    document = read("= Top\n\n== One\n\n### Two\n\nThree\n-----\n\n[discrete]\n== Not one")
    assert [(one.title, one.level, one.position.line) for one in document.sections] == [
        ("Top", 0, 1),
        ("One", 1, 3),
        ("Two", 2, 5),
        ("Three", 1, 7),
    ]


def test_text_keeps_its_line_past_comments_conditionals_and_macros(read):
    source = "one\n// two\nifdef::no[]\nfour\nendif::[]\nimage:a.png[\nx] link:b.adoc[\nc] +\n<<nine>>"
    document = read(source)
    assert [line.position.line for line in blocks(document, Paragraph)[0].lines] == [1, 6, 7, 8, 9]
    assert [(one.position.line, one.file, one.anchor) for one in document.references] == [
        (6, "a.png", None),
        (7, "b.adoc", None),
        (9, None, "nine"),
    ]


def test_a_listing_in_a_nested_table_keeps_its_line(read):
    document = read("|===\na|\n!===\na!\n[source,c++]\n----\nint f();\n----\n!===\n\n_Returns:_ 0.\n|===")
    [listing] = blocks(document, Listing)
    assert (listing.position.line, listing.language, listing.text) == (7, "c++", "int f();\n")
    assert blocks(document, Paragraph)[0].lines[0].position.line == 11


def test_cells_fall_into_rows_around_spans(read):
    [table] = blocks(read('[cols="3*"]\n|===\n.2+|a 2+|b\n|c \\| d |e\n3*|f\n|==='), Table)
    assert [[cell.text for cell in row] for row in table.rows] == [["a", "b"], ["c | d", "e"], ["f", "f", "f"]]


def test_a_template_argument_is_no_callout(read):
    [listing] = blocks(read("----\nrange<1>\nf(); // <1>\n----\n<1> A call."), Listing)
    assert listing.text == "range<1>\nf();\n"


def test_marked_requirements_and_examples(read):
    document = read(
        "[#fast.requirement]\n====\nIt is\n\n* quick.\n====\n\n"
        '[source,python,role=example,id=x,covers="fast, other",requires=fp16,mode=compile-only]\n----\npass\n----'
    )
    [requirement], [example] = document.requirements, document.examples
    assert (requirement.id, requirement.text, requirement.position.line) == ("fast", "It is quick.", 1)
    assert (example.id, example.covers, example.requires) == ("x", ("fast", "other"), ("fp16",))
    assert (example.code.position.line, dict(example.code.options)["mode"]) == (10, "compile-only")


def test_a_heading_has_its_github_id_unless_that_is_taken(read):
    document = read("== Error handling\n\n== Get Info\n\n[[error-handling]]\n<<get-info>> <<Error handling>>")
    assert sorted(anchor.name for anchor in document.anchors) == [
        "_error_handling",
        "_get_info",
        "error-handling",
        "get-info",
    ]
    assert [reference.anchor for reference in document.references] == ["_get_info", "_error_handling"]


def test_a_comment_does_not_part_an_item_from_its_continuation(read):
    document = read("* a\n+\n----\nb\n----\n// why\n+\nc")
    assert texts(document) == ["a", "c"]
    assert [comment.lines[0].text for comment in document.comments] == ["why"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("text\n\n----\ncode", (3, "unclosed-block")),
        ("text\nifdef::a[]\nmore", (2, "unclosed-block")),
        ("text\nendif::[]", (2, "bad-markup")),
        ("==\u00a0Title", (1, "bad-markup")),
        ("_Throws:_\n* one\n* two", (2, "bad-markup")),
        ("Text.\n=== Title", (2, "bad-markup")),
        ("= A\n\n=== B", (3, "bad-markup")),
        ("[.requirement]\ntext", (2, "bad-markup")),
        ("one\nlink:{nowhere}/a[two]", (2, "undefined-attribute")),
        ("`{hash}include`", (1, "undefined-attribute")),
        ("|===\n|a |b\n|c\n|d |e\n|f |g\n|===", (3, "ragged-table")),
        ("|===\n|a |b\n|c 2+|d\n|===", (3, "ragged-table")),
        ("\ninclude::absent.adoc[]", (2, "broken-include")),
        ("link:javascript:alert(1)[x]", (1, "unsafe-content")),
    ],
)
def test_a_fault_is_a_problem_at_its_line(read, source, expected):
    assert problems(read(source)) == [expected]


def test_a_short_last_row_is_kept(read):
    assert texts(read("|===\n|a |b\n|c\n|==="))[-1] == "c"


@pytest.mark.parametrize(
    "source", ["`f({n}, range<1>{m})` {0}", "include::absent.adoc[opts=optional]", "{docdate}", "a\n* b\n== c"]
)
def test_what_only_looks_like_a_fault_is_none(read, source):
    assert problems(read(source)) == []


def test_attributes_and_anchors_are_not_judged_after_an_unread_include(read):
    document = read("include::names.adoc[]\n\n{name} <<place>>")
    assert (problems(document), document.references) == ([(1, "broken-include")], ())


@pytest.mark.parametrize(
    ("options", "lines"),
    [
        ("lines=2..3;7..-1", ["// tag::a[]", "  two", "// end::a[]", "five"]),
        ("tag=a", ["  two", "  three"]),
        ("tags=a;!b,indent=0", ["two"]),
        ("tags=!a", ["one", "five"]),
        ("tags=*", ["  two", "  three"]),
    ],
)
def test_an_include_takes_the_lines_asked_for(read, options, lines):
    code = "one\n// tag::a[]\n  two\n// tag::b[]\n  three\n// end::b[]\n// end::a[]\nfive\n"
    [listing] = blocks(read(f"----\nstart\ninclude::code.cpp[{options}]\n----", code_cpp=code), Listing)
    assert [line.text for line in listing.lines[1:]] == lines
    assert listing.lines[1].position.path.name == "code.cpp"


def test_a_level_offset_lasts_for_its_include(read):
    document = read("= Top\n\ninclude::part.adoc[leveloffset=+1]\n\n== After", part_adoc="= Part\n\n== Inner")
    assert [(section.title, section.level) for section in document.sections[1:]] == [
        ("Part", 1),
        ("Inner", 2),
        ("After", 1),
    ]


@pytest.mark.parametrize("xref", ["<<place>>", "<<_generated_id>>", "<<Generated id>>"])
def test_a_chapter_has_the_attributes_and_anchors_of_its_book(read, xref):
    book = "= Book\n:note: early\n\n== Generated id\n\ninclude::parts/index.adoc[]\n:note: late\n\n[[place]]\ntext"
    files = {"book_adoc": book, "parts/index_adoc": "include::one.adoc[leveloffset=2]"}
    document = read(f"= One\n\n{{note}} {xref}", "parts/one.adoc", **files)
    assert (document.sections[0].title, texts(document)[0][:5]) == ("One", "early")
    assert (document.references, document.problems) == ((), ())


def test_a_reference_that_the_book_lacks_is_kept(read):
    document = read("<<absent>> <<place>>", book_adoc="[[place]]\ntext\n\ninclude::doc.adoc[]")
    assert [reference.anchor for reference in document.references] == ["absent"]


def test_attributes_from_the_settings_win(read):
    settings = '[tool.syclspec.asciidoc-attributes]\nNAME = "a<b"\n'
    assert texts(read(":name: other\n\n{name}", pyproject_toml=settings)) == ["a<b"]


def test_the_way_a_file_is_saved_changes_nothing(read):
    clean = "= Title\n\n* one\n* two\n\n|===\n|a |b\n|===\n"
    saved = "\ufeff" + clean.replace("* ", "*\t").replace("\n", " \r\n")
    documents = read(clean), read(saved, "my spécs/doc.adoc")
    assert [(document.sections[0].title, texts(document)) for document in documents] == [
        ("Title", ["one", "two", "a", "b"])
    ] * 2


@pytest.mark.parametrize(
    ("header", "shown"),
    [
        ("Ada\nv0.1", ["Ada", "version 0.1"]),
        ("Ada\nv2, 2024-01-02: Draft\n:version-label: Edition", ["Ada", "edition 2, 2024-01-02, Draft"]),
        (":author: Ada\n:revnumber: 3", ["Ada", "version 3"]),
    ],
)
def test_the_authors_and_the_revision(tmp_path, header, shown):
    (path := tmp_path / "a.adoc").write_text(f"= Title\n{header}\n")
    assert [block.text for block in read_document(path, tmp_path).sections[0].blocks] == shown

"""The site in a real browser, with twelve devices."""

import pytest
from sample_site import NAME, SPEC, Project, chromium

pytestmark = pytest.mark.ci_only

LONG = "sycl_ext_acme_with_a_name_that_is_much_longer_than_a_phone_is_wide"
PAGES = ("index", NAME, LONG, "conformance-matrix", "feature-test-macros")
# The contrast ratio of WCAG 2 between an element's text and its background.
CONTRAST = """element => {
  const pen = document.createElement("canvas").getContext("2d");
  const luminance = colour => {
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(byte => ((byte / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const style = getComputedStyle(element), ratio = luminance(style.color) / luminance(style.backgroundColor);
  return Math.max(ratio, 1 / ratio);
}"""


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("site"))
    project.write(f"{NAME}.rst", SPEC)
    project.write(f"{LONG}.rst", SPEC.replace("=" * len(NAME), "=" * len(LONG)).replace(NAME, LONG))
    for number in range(10):
        project.record(f"reference:profile-{number}")
    project.record("cuda", "failed", message="a long line " * 40)
    project.record("cxx", prototype=True, macros={NAME.upper(): None})
    project.build()
    errors = []

    def visit(name, width=1400, scheme="light"):
        page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
        page.on("pageerror", errors.append)
        page.goto(f"{project.out.as_uri()}/{name}.html")
        return page

    with chromium() as browser:
        yield visit
    # Search fetches its excerpts, which a page opened as a file may not do.
    assert [error for error in errors if error.message != "Failed to fetch"] == []


@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_a_phone(visit, name):
    page = visit(name, width=360)
    assert page.evaluate("Math.max(...[...document.querySelectorAll('html, .content')].map(e => e.scrollWidth))") <= 360


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_verdict_is_legible(visit, scheme):
    badges = visit("conformance-matrix", scheme=scheme).locator(".spec-legend .spec-verdict").all()
    assert min(badge.evaluate(CONTRAST) for badge in badges) >= 4.5


def test_a_reader_goes_from_the_sidebar_to_a_form_and_on_to_a_declaration(visit):
    page = visit("index")
    page.locator("#syclspec-navigation").get_by_role("link", name=NAME).click()
    assert page.locator("#syclspec-navigation [aria-current]").inner_text() == NAME
    page.get_by_text("C++", exact=True).click()
    page.locator(".spec-example").get_by_role("link", name="twice_of").click()
    assert page.locator(":target").inner_text() == "twice_of"


def test_search_finds_a_declaration(visit):
    page = visit("index")
    page.get_by_placeholder("Search").fill("twice_of")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="sycl::ext::acme::twice_of").first.click()
    assert page.locator(":target").inner_text() == "twice_of"

"""The researcher's and the clinician's whole paths, in Chromium against a running site."""

import csv
import random
import re

import pytest
from playwright.sync_api import expect

from miner.synthetic import generate_cohort, write_extract

pytestmark = [pytest.mark.browser, pytest.mark.processes]

TABLET = {"width": 768, "height": 1024}
HOSTILE = ["<script>alert(1)</script>", "=1+1", 'a" OR "b', "<img src=x onerror=alert(2)>"]


@pytest.fixture(params=["generated", "nhds"])
def extract(request, tmp_path):
    if request.param == "nhds":
        return request.getfixturevalue("shared_data") / "extracts" / "nhds-2010" / "nhds2010.csv.gz"
    write_extract(generate_cohort(6000, seed=1, items=120), tmp_path / "hospital.csv")
    return tmp_path / "hospital.csv"


def test_from_upload_to_graph_to_review_to_agreement(arrive, researcher, extract):
    generated = extract.name == "hospital.csv"

    def check(visitor):
        """The pages are the same for both extracts, and axe is slow."""
        if generated:
            visitor.check_accessibility()

    page = researcher.page
    researcher.upload(extract)
    check(researcher)
    researcher.confirm_and_open_analysis_form()
    researcher.field("Name").fill(extract.name)
    researcher.unfold("Which rules to look for")
    if not generated:
        researcher.field("Lowest count").fill("300")
        researcher.field("Most items in a rule").fill("2")
    check(researcher)
    researcher.start_analysis()
    assert researcher.on_canvas("cy.edges().length") > 5
    check(researcher)
    invitation = researcher.invite(f"clinician-{extract.stem}")

    researcher.follow("Rules")
    researcher.field("Search by name, code or concept").fill("heart failure fibrillation")
    researcher.field("Verdict").select_option("obvious")
    researcher.press("Apply")
    expect(page).to_have_url(re.compile("q=heart.*verdict=obvious"))
    check(researcher)
    researcher.unfold("Export")
    exported = researcher.download(lambda: researcher.follow("CSV")).decode("utf-8-sig").splitlines()
    assert {row["verdict"] for row in csv.DictReader(exported)} == {"obvious"}
    researcher.sees(f"{len(exported) - 1} rule")

    page.locator(".rule-name").first.click()
    left, right = (
        researcher.on_canvas(f"cy.nodes('[role=\"{role}\"]').position('x')")
        for role in ("antecedent", "consequent")
    )
    assert left < right
    assert researcher.download(lambda: researcher.press("Download image")).startswith(b"\x89PNG")
    expect(page.locator(".graph-citations a[href*='pubmed']").first).to_be_visible()
    check(researcher)

    clinician = arrive().accept(invitation)
    clinician.page.set_viewport_size(TABLET)
    clinician.follow(extract.name)
    clinician.follow("Start reviewing")
    review_by_keyboard(clinician, check)

    clinician.follow(extract.name)
    clinician.follow("History")
    clinician.sees("Undone")
    check(clinician)
    clinician.follow("Agreement")
    clinician.sees("2 answers")
    check(clinician)
    clinician.follow("Report")
    clinician.sees("Methods")
    check(clinician)


def review_by_keyboard(clinician, check):
    page, keys = clinician.page, clinician.page.keyboard

    def reach(answered):
        expect(page.locator("main")).to_contain_text(re.compile(rf"· {answered} of [\d,]+ cards"))
        page.wait_for_load_state()
        return page.locator("h1").inner_text()

    first = reach(0)
    clinician.graph()
    check(clinician)
    keys.press("c")
    keys.type("Possibly through smoking")
    keys.press("Enter")
    keys.press("s")
    assert reach(1) != first
    keys.press("z")
    assert reach(0) == first
    expect(clinician.field("Comment")).to_have_value("Possibly through smoking")
    keys.press("p")
    second = reach(1)
    page.get_by_label("Single-key shortcuts").uncheck()
    keys.press("s")
    clinician.press("Obvious")
    assert reach(2) not in (first, second)
    expect(page.locator(".last-answer .badge")).to_have_text("Obvious")


def test_an_edge_opens_its_own_citations(researcher):
    page = researcher.page
    page.goto("/explore/?a=Obesity&c=Hypertension&source=sample&hide_direct=on")
    middle = researcher.on_canvas("cy.edges().last().renderedMidpoint()")
    researcher.graph().locator(".graph-canvas").click(position=middle)
    for name in researcher.on_canvas("cy.edges().last().connectedNodes().map(node => node.data('name'))"):
        expect(page.locator(".graph-citations h3")).to_contain_text(name)
    researcher.check_accessibility()


def test_a_concept_is_picked_by_keyboard(researcher):
    page = researcher.page
    page.goto("/explore/")
    page.locator("#id_c").fill("rayn")
    expect(page.get_by_role("option", name="Raynaud Disease")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#id_c")).to_have_value("Raynaud Disease")


def test_hostile_names_stay_text_and_blinding_holds(arrive, researcher, tmp_path):
    chance = random.Random(0)
    with (tmp_path / "hostile.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["patient_id", "complaint"])
        for patient in range(1200):
            pair = chance.choice([HOSTILE[:2], HOSTILE[2:], ["cough", "fever"]])
            rows.writerows((patient, name) for name in chance.sample(pair, chance.choice([1, 2, 2, 2, 2])))
    page = researcher.page
    researcher.upload(tmp_path / "hostile.csv")
    researcher.confirm_and_open_analysis_form()
    researcher.field("Name").fill(HOSTILE[0])
    page.get_by_label("Blind the reviewers").check()
    researcher.start_analysis()
    expect(page.locator("h1")).to_have_text(HOSTILE[0])
    drawn = researcher.on_canvas("cy.nodes().map(node => node.data('name').toLowerCase())")
    assert {name.lower() for name in HOSTILE} <= set(drawn)
    invitation = researcher.invite("blinded")

    researcher.follow("Rules")
    for name in HOSTILE:
        researcher.field("Search by name, code or concept").fill(name)
        researcher.press("Apply")
        expect(page.locator(".rule-name").first).to_contain_text(name, ignore_case=True)
    page.locator(".rule-name").first.click()
    researcher.graph()
    page.locator("h1 a", has_text=HOSTILE[-1]).click()
    expect(page.locator("h1")).to_have_text(HOSTILE[-1], ignore_case=True)
    researcher.check_accessibility()

    clinician = arrive().accept(invitation)
    clinician.follow(HOSTILE[0])
    clinician.follow("Start reviewing")
    clinician.sees("hidden until you have answered")
    clinician.field("Comment").fill(HOSTILE[-1])
    clinician.press("Spurious")
    clinician.page.locator(".last-answer a").click()
    expect(clinician.page.locator(".comment")).to_have_text(HOSTILE[-1])
    expect(clinician.page.locator(".why")).to_have_count(0)
    clinician.press("Make it final and show the other verdicts")
    expect(clinician.page.locator(".why")).to_be_visible()


def test_the_pages_around_an_analysis_are_accessible(arrive, researcher):
    stranger = arrive()
    stranger.page.goto("/")
    stranger.check_accessibility()
    researcher.page.set_viewport_size(TABLET)
    for path in ("/", "/cohorts/", "/cohorts/upload/", "/notes/", "/accounts/tokens/", "/accounts/audit/"):
        researcher.page.goto(path)
        researcher.check_accessibility()

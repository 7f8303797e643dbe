"""A person at the site, who finds controls by what they say."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

ACCOUNT = "researcher"
PASSWORD = "correct horse battery"
# A worker may have to compile the miner first.
JOB_MILLISECONDS = 180_000


class Visitor:
    def __init__(self, page, site):
        self.page = page
        self.faults = []
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        page.on("dialog", lambda dialog: (self.faults.append(f"dialog: {dialog.message}"), dialog.dismiss()))
        page.on("request", lambda request: site in request.url or self.faults.append(request.url))

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def unfold(self, name):
        self.page.locator("summary", has_text=name).first.click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text)

    def sign_in(self, name, password):
        self.page.goto("/")
        self.page.get_by_label("Username").fill(name)
        self.page.get_by_label("Password").fill(password)
        self.press("Sign in")
        self.sees("Each one mines a cohort")
        return self

    def upload(self, path):
        """Ends on the preview of how the extract was read."""
        self.page.goto("/cohorts/upload/")
        self.page.locator("input[type=file]").set_input_files(path)
        self.press("Upload")
        self.wait_for_job("form[action$='/confirm/']")

    def confirm_and_open_analysis_form(self):
        self.press("Confirm")
        self.follow("Start an analysis")
        self.field("Literature").select_option("sample")

    def start_analysis(self):
        self.press("Start analysis")
        self.wait_for_job("#tallies:not(#job-progress ~ *, [hidden])")

    def wait_for_job(self, result):
        """Nothing is reloaded by hand: the page follows the job by itself."""
        expect(self.page.locator(f"{result}, main .notice.error")).to_be_visible(timeout=JOB_MILLISECONDS)
        assert self.page.locator("main .notice.error").all_inner_texts() == []

    def invite(self, name):
        """From an analysis's page. Returns the link that a new reviewer is sent."""
        back = self.page.url
        self.page.locator(".page-head .meta a").click()
        self.follow("Sharing")
        self.field("Account").fill(name)
        self.page.get_by_label("Make this account").check()
        self.press("Share")
        link = self.page.locator(".invitation").inner_text()
        self.page.goto(back)
        return link

    def accept(self, invitation):
        self.page.goto(invitation)
        self.page.locator("input[type=password]").first.wait_for()
        for box in self.page.locator("input[type=password]").all():
            box.fill(PASSWORD)
        self.press("Set password and sign in")
        self.follow("Analyses")
        return self

    def graph(self):
        """The first graph, once it is drawn."""
        figure = self.page.locator("[data-drawn]").first
        expect(figure.locator("canvas").first).to_be_visible()
        return figure

    def on_canvas(self, script):
        """Runs `script` on the first graph's Cytoscape instance, `cy`."""
        return self.graph().locator(".graph-canvas").evaluate(f"canvas => (cy => {script})(canvas._cyreg.cy)")

    def check_accessibility(self):
        self.page.wait_for_load_state()
        violations = Axe().run(self.page).response["violations"]
        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], self.page.url
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), self.page.url

    def download(self, click):
        with self.page.expect_download() as started:
            click()
        return started.value.path().read_bytes()

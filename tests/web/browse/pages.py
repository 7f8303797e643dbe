from django.urls import reverse
from lxml import html


def page(client, name, *args, **query):
    response = client.get(reverse(name, args=args), query)
    assert response.status_code == 200
    return html.fromstring(response.content.decode())


def text(client, name, *args, **query):
    return " ".join(page(client, name, *args, **query).text_content().split())


def listed(document):
    """The keys of the rules that a page names, in order."""
    return [int(link.get("href").split("/")[2]) for link in document.find_class("rule-name")]

"""Building XML in which any text stays text."""

import re

from lxml import etree

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def add_element(
    parent: etree._Element, tag: str, text: object = None, **attributes: object
) -> etree._Element:
    given = {name.rstrip("_"): NOT_IN_XML.sub(" ", str(v)) for name, v in attributes.items() if v is not None}
    element = etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag), given)
    element.text = None if text is None else NOT_IN_XML.sub(" ", str(text))
    return element

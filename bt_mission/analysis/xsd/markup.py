"""Short ways to write the elements of an XML Schema."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from bt_mission.engine.errors import printable

_XML_NAME = re.compile(r"[^\W\d][\w.-]*")


def is_xml_name(name: str) -> bool:
    """Whether a schema can declare it. Tree files also take names such as `arm::Move`."""
    return _XML_NAME.fullmatch(name) is not None and name != "xmlns"


def xs(tag: str, *children: Element, doc: str = "", **attributes: str) -> Element:
    """`doc` is what an editor shows on hover."""
    element = Element(f"xs:{tag}", attributes)
    if doc:
        text = xs("documentation")
        text.text = "\n".join(map(printable, doc.splitlines()))
        element.append(xs("annotation", text))
    element.extend(children)
    return element


def attribute(name: str, doc: str, kind: Element | None = None, required: bool = False) -> Element:
    element = xs("attribute", *([] if kind is None else [kind]), name=name, doc=doc)
    if required:
        element.set("use", "required")
    return element


def other_attributes(namespace: str = "##any") -> Element:
    return xs("anyAttribute", namespace=namespace, processContents="skip")


def any_number_of(*elements: Element) -> Element:
    return xs("choice", *elements, minOccurs="0", maxOccurs="unbounded")


def element(name: str, doc: str, *content: Element) -> Element:
    """Mixed, as a schema otherwise refuses even a line break inside a leaf."""
    return xs("element", xs("complexType", *content, mixed="true"), name=name, doc=doc)


def one_of(words: Iterable[str]) -> Element:
    choices = (xs("enumeration", value=word) for word in words if word.isprintable())
    return xs("simpleType", xs("restriction", *choices, base="xs:token"))


def matching(pattern: str) -> Element:
    return xs("simpleType", xs("restriction", xs("pattern", value=pattern), base="xs:token"))


def either(*kinds: Element) -> Element:
    return xs("simpleType", xs("union", *kinds))


def any_but_offering(words: Iterable[str]) -> Element:
    return either(one_of(words), matching(".*"))

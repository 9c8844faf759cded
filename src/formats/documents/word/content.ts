import { checkBox } from "../office/symbols.ts";
import { child, descendants, isOn, type XmlElement } from "../office/xml.ts";

/** Elements that may stand around runs, paragraphs, rows or cells, and show nothing themselves. */
const WRAPPERS = /^(sdtContent|customXml|smartTag|ins|moveTo|dir|bdo)$/;
const DELETIONS = /^(del|moveFrom)$/;

/** An element's children, with tracked changes accepted and content controls unwrapped. */
export function contentOf(parent: XmlElement | undefined): XmlElement[] {
  return (parent?.children ?? []).flatMap((element) => {
    if (DELETIONS.test(element.name)) return [];
    if (element.name === "sdt") return controlContent(element);
    return WRAPPERS.test(element.name) ? contentOf(element) : [element];
  });
}

/** Whether the properties of a row or of a paragraph's end record its deletion. */
export function isDeleted(properties: XmlElement | undefined): boolean {
  return properties?.children.some(({ name }) => DELETIONS.test(name)) ?? false;
}

/** A check box can be drawn with any sign in any font, so its state replaces that sign. */
function controlContent(control: XmlElement): XmlElement[] {
  const content = contentOf(child(control, "sdtContent"));
  const box = child(control, "sdtPr", "checkbox");
  if (!box) return content;
  const state = checkBox(isOn(child(box, "checked")));
  const [sign] = descendants({ ...control, children: content }, "t", "sym");
  if (!sign) return [{ name: "checkbox", attributes: {}, children: [], text: state }, ...content];
  sign.name = "t";
  // A word after the sign is a label.
  sign.text = state + sign.text.replace(/^\s*(\P{L}\ufe0f?|.(?!\p{L}))/u, "");
  return content;
}

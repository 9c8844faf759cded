// The heavy libraries. Set-up bundles this file as parsers.js, which wrangler ships as a module of its
// own: inside the Worker's script, just compiling them would double its start-up. Import it lazily.

export { Uint8ArrayReader, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";
export { codePoint as dingbatOf } from "dingbat-to-unicode";
export { Inflate, zipSync } from "fflate";
export { Parser } from "htmlparser2";
export { chardet } from "jschardet";
export { NodeHtmlMarkdown } from "node-html-markdown";
export { default as readWorkbook } from "read-excel-file/universal";
// The main entry would add over a megabyte of image decoders.
export { getDocument, OPS, pdfjsHooks } from "unpdf/pdfjs";
export { parseDocument } from "yaml";

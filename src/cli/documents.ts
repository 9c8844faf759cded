import type { Command } from "commander";
import type { ToolResult } from "../client/client.ts";
import type { KeptFile } from "../model/file.ts";
import { examples, gather, show, wholeNumber } from "./command.ts";
import { readText } from "./input-files.ts";
import { clientOf } from "./settings.ts";
import { print, printTable, safe, warn, when } from "./terminal.ts";

function printWrite(result: Partial<ToolResult<"write_document">>): void {
  const { doc_id, version, change, affects = [], affects_count = 0, broken_links = [] } = result;
  print(
    `${doc_id}${version ? `  version ${version}` : ""}  (${change ? `change ${change}` : "unchanged"})`,
  );
  for (const { id, status, title } of affects) print(`Affects ${id}  ${status}  ${title}`);
  if (affects_count > affects.length) print(`and ${affects_count - affects.length} more`);
  for (const link of broken_links) warn(`${link} no longer exists, and tasks link to it.`);
}

function describeKeptFile({ media_type, bytes }: KeptFile): string {
  return `This is a file (${media_type}, ${bytes} bytes) that was kept without text. "docket docs pull" downloads it.`;
}

export function addDocumentCommands(program: Command): Command {
  const docs = program
    .command("docs")
    .description("list, read and change documents")
    .addHelpText(
      "after",
      examples(
        "docket docs write specs/auth.md auth.md",
        "docket docs push report.pdf ./specs",
        "docket docs read specs/auth.md --section Errors",
        'echo "Decided: ship" | docket docs write log.md --append',
      ),
    );

  docs
    .command("list [prefix]", { isDefault: true })
    .description("list documents")
    .option("--trash", "only deleted ones, the latest first")
    .action(async (prefix, { trash }, command) =>
      show(
        command,
        { documents: await gather(clientOf(command).documents({ prefix, trash })) },
        ({ documents }) =>
          printTable(documents, {
            version: (document) => document.version,
            bytes: (document) => document.bytes,
            updated: (document) => when(document.updated_at),
            id: (document) => document.doc_id,
          }),
      ),
    );

  docs
    .command("read <id>")
    .description("print a document")
    .option("--section <heading>", "only the text under this heading")
    .option("--outline", "only its headings")
    .option("--at <version>", "an earlier version", wholeNumber)
    .option("--raw", "leave control characters as they are, for saving to a file")
    .action(async (doc_id, { at, raw, ...same }, command) => {
      const document = await clientOf(command).readDocument({ doc_id, version: at, ...same });
      show(command, document, ({ content, file }) => {
        process.stdout.write(raw ? content : safe(content));
        if (file) warn(describeKeptFile(file));
      });
    });

  docs
    .command("write <id> [file]")
    .description("create a document from a text file or standard input")
    .option("--append", "add to its end")
    .option("--replace <version>", "replace it, if it is still at this version", wholeNumber)
    .action(async (doc_id, file = "-", { append, replace }, command) => {
      const mode = append ? "append" : replace === undefined ? "create" : "replace";
      const args = {
        doc_id,
        content: await readText(file),
        mode,
        expected_version: replace,
      } as const;
      const result = await clientOf(command).call("write_document", args);
      show(command, result, () => {
        printWrite(result);
        if (append && result.notice) warn(result.notice);
      });
    });

  docs
    .command("edit <id> <old> <new>")
    .description("replace some text, literally")
    .option("--all", "replace every match")
    .action(async (doc_id, old_str, new_str, { all }, command) => {
      const result = await clientOf(command).call("edit_document", {
        doc_id,
        old_str,
        new_str,
        replace_all: all,
      });
      show(command, result, () => {
        print(result.diff);
        printWrite(result);
      });
    });

  docs
    .command("rename <id> <new-id>")
    .description("rename a document")
    .action(async (doc_id, new_doc_id, _, command) =>
      show(
        command,
        await clientOf(command).call("rename_document", { doc_id, new_doc_id }),
        printWrite,
      ),
    );

  docs
    .command("delete <id>")
    .description("move a document to the trash")
    .option("--permanent", "erase it and its history")
    .action(async (doc_id, options, command) =>
      show(
        command,
        await clientOf(command).call("delete_document", { doc_id, ...options }),
        printWrite,
      ),
    );
  return docs;
}

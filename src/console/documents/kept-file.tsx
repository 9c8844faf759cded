import { Download } from "lucide-preact";
import { useState } from "preact/hooks";
import type { KeptFile } from "../../model/file.ts";
import { isImage } from "../../model/images.ts";
import { filePath } from "../../model/web.ts";
import { routeUrl } from "../data/workspace.ts";

interface Props {
  id: string;
  version: number;
  file: KeptFile;
}

/** A file that has no text: the picture, if it is one, and what it is. */
export function KeptFileView({ id, version, file }: Props) {
  const [brokenUrl, setBrokenUrl] = useState<string>();
  // With the version in its address, a picture is fetched again when its file is replaced.
  const url = routeUrl(`${filePath(id)}?version=${version}`);
  const isBroken = brokenUrl === url;
  const isShown = isImage(file.media_type) && !isBroken;
  return (
    <figure class="kept stack">
      {isShown && <img src={url} alt={id} onError={() => setBrokenUrl(url)} />}
      <figcaption class="inline">
        <span class="faint">
          {isBroken && "This image could not be shown. "}
          {!isImage(file.media_type) && "This file was kept without text. "}
          {file.media_type}, {file.bytes.toLocaleString()} bytes
        </span>
        <a class="button" href={url} download>
          <Download />
          Download the file
        </a>
      </figcaption>
    </figure>
  );
}

// Prints each error and warning that Khronos's validator has for the files named.

import { readFile } from "node:fs/promises";
import validator from "gltf-validator";

for (const file of process.argv.slice(2)) {
  const { issues } = await validator.validateBytes(new Uint8Array(await readFile(file)));
  issues.messages.filter(({ severity }) => severity < 2).forEach(({ code, pointer }) => console.log(`${file}: ${code} at ${pointer}`));
}

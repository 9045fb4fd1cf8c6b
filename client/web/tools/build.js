// usage: node tools/build.js messages | pages FOLDER | tests FOLDER
import { execFileSync } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import * as wkt from "@bufbuild/protobuf/wkt";
import { buildSync } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const PROTOS = ["transport.proto", "world.proto"];

/** The server's build needs protoc-c anyway. It runs no plug-ins, but it can describe the files. */
function describeMessages() {
  const folder = mkdtempSync(join(tmpdir(), "cellwright-"));
  try {
    execFileSync("protoc-c", [`-o${folder}/set`, ...PROTOS], {
      cwd: join(root, "../../common/wire"),
    });
    return fromBinary(wkt.FileDescriptorSetSchema, readFileSync(`${folder}/set`)).file;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function messages() {
  const request = create(wkt.CodeGeneratorRequestSchema, {
    fileToGenerate: PROTOS,
    protoFile: describeMessages(),
    parameter: "target=ts,import_extension=js",
  });
  const output = execFileSync(join(root, "node_modules/.bin/protoc-gen-es"), {
    input: toBinary(wkt.CodeGeneratorRequestSchema, request),
  });
  const response = fromBinary(wkt.CodeGeneratorResponseSchema, output);
  if (response.error) throw new Error(response.error);
  mkdirSync(join(root, "src/generated"), { recursive: true });
  for (const file of response.file)
    writeFileSync(join(root, "src/generated", file.name), file.content);
}

/** Each folder of pages/ becomes one with a bundled main.js, and its other files as they are. */
function pages(out) {
  for (const name of readdirSync(join(root, "pages")).filter((each) => !each.endsWith(".ts"))) {
    const [from, to] = [join(root, "pages", name), join(out, name)];
    rmSync(to, { recursive: true, force: true });
    cpSync(from, to, { recursive: true, filter: (path) => !path.endsWith(".ts") });
    buildSync({
      entryPoints: [join(from, "main.ts")],
      outdir: to,
      bundle: true,
      minify: true,
      format: "esm",
      target: "es2022",
      external: ["ws"],
    });
  }
}

/** Node 18 runs no TypeScript. */
function tests(out) {
  const names = readdirSync(join(root, "test")).filter((name) => name.endsWith(".test.ts"));
  buildSync({
    entryPoints: names.map((name) => ({
      in: join(root, "test", name),
      out: basename(name, ".ts"),
    })),
    outdir: out,
    outExtension: { ".js": ".cjs" },
    bundle: true,
    platform: "node",
    sourcemap: true,
    external: ["playwright-core", "esbuild"],
  });
}

const [job, folder = "."] = process.argv.slice(2);
({ messages, pages, tests })[job](resolve(folder));

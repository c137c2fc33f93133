// Holds today's TypeScript declarations against each release's: fields, their types, and every list of codes.
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertCompiles, inRepository, RELEASES } from "./support.mjs";

const TODAY = {
  Addon: inRepository("bindings-node/lib/index.mjs"),
  Wasm: inRepository("bindings-wasm/lib/index.mjs"),
};

const fits = (given, expected, index) => `type Claim${index} = Check.Fits<${given}, ${expected}>;`;

for (const release of RELEASES) {
  const operations = Object.keys(release.read("requests.json"));
  const assertAllFit = (pairs) =>
    assertCompiles(
      { ...TODAY, Released: release.path("generated/types.js") },
      pairs.map(([given, expected], index) => fits(given, expected, index)),
    );

  test(`every type, field and code of ${release.version} is still declared`, () => {
    const declarations = readFileSync(release.path("generated/types.d.ts"), "utf8");
    const names = Array.from(declarations.matchAll(/^export type (\w+) =/gm), ([, name]) => name);
    assertAllFit(
      Object.keys(TODAY).flatMap((surface) =>
        [...names, "Operations", "Reply<{}>"].map((name) => [
          `Check.Lost<Released.${name}, ${surface}.${name}>`,
          "never",
        ]),
      ),
    );
  });

  test(`every request of ${release.version} is still enough`, () => {
    assertAllFit(
      operations.flatMap((name) => {
        const request = `Released.Operations["${name}"]["request"]`;
        return [
          [`[${request}, Released.Context]`, `Parameters<typeof Addon.${name}>`],
          [`[${request}]`, `Parameters<Wasm.Machine["${name}"]>`],
        ];
      }),
    );
  });

  test(`no field of a reply of ${release.version} may now be absent, null or of another type`, () => {
    const replies = operations.flatMap((name) => {
      const reply = `Check.Open<Released.Reply<Released.Operations["${name}"]["response"]>>`;
      return [
        [`ReturnType<typeof Addon.${name}>`, `Promise<${reply}>`],
        [`ReturnType<Wasm.Machine["${name}"]>`, reply],
      ];
    });
    assertAllFit([...replies, ["Addon.ErrorData", "Check.Open<Released.ErrorData>"]]);
  });

  test(`a program written against ${release.version} still compiles`, () => {
    assertCompiles({ Program: release.path("program.mjs") }, []);
  });
}

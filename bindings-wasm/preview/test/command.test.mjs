import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { newUser, PAGE, userWith, writeTree } from "./browser.mjs";

const mode = (path) => statSync(path).mode & 0o777;

test("with no browser it prints the path of a private file that holds the layers and no secret", () => {
  const user = userWith({
    "USER.local.md": "PERSONAL-TEXT\n",
    "credentials.json": "SECRET-TEXT",
    "memory/notes.md": "SECRET-TEXT",
    "sources/a/b.md": "SECRET-TEXT",
    "mosaic.toml": '[mcp.search]\ncommand = "search"\nenv = { KEY = "SECRET-TEXT" }\n',
  });
  const { status, stdout, stderr } = user.run(["preview", "--page", PAGE], { API_KEY: "SECRET-TEXT" });
  const path = join(user.folder, ".cache/mosaic/preview.html");
  assert.deepEqual([status, stdout], [0, `${path}\n`]);
  assert.match(stderr, /No browser/);
  assert.deepEqual([mode(path), mode(dirname(path))], [0o600, 0o700]);
  const page = readFileSync(path, "utf8");
  assert.deepEqual([page.includes("PERSONAL-TEXT"), page.includes("SECRET-TEXT")], [true, false]);
  assert.ok(!readFileSync(user.preview("--sample"), "utf8").includes("PERSONAL-TEXT"));
});

test("it hands the file to $BROWSER, and makes a file that it replaces private", async () => {
  const user = userWith({});
  const browser = join(user.folder, "browser");
  const opened = join(user.folder, "opened");
  writeTree(user.folder, {
    browser: '#!/bin/sh\nprintf "%s\\n" "$@" >draft; /bin/mv draft opened\n',
    "my page.html": "",
  });
  chmodSync(browser, 0o755);
  const { stdout, stderr } = user.run(["preview", "--page", PAGE, "--output", "my page.html"], {
    BROWSER: `${user.folder}/absent:${browser} --new-tab %s`,
  });
  assert.equal(stderr, "");
  for (let tries = 0; tries < 600 && !existsSync(opened); tries++) await setTimeout(50);
  assert.equal(readFileSync(opened, "utf8"), `--new-tab\n${stdout}`);
  assert.equal(mode(join(user.folder, "my page.html")), 0o600);
});

test("with no home it shows the sample and sets nothing up", () => {
  const user = newUser();
  const { status, stderr } = user.run(["preview", "--no-open", "--page", PAGE]);
  assert.equal(status, 0);
  assert.match(stderr, /this is a sample; `mosaic init`/);
  assert.ok(!existsSync(user.home));
});

test("a wrong page, a wrong output and an unreadable layer are refused by name", () => {
  const user = userWith({});
  const refuses = (words, message) => {
    const { status, stdout, stderr } = user.run(["preview", "--no-open", ...words]);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, message);
  };
  refuses(["--page", user.preview()], /preview\.html: this is not an empty preview page.*scripts\/build/s);
  refuses(["--page", PAGE, "--output", ".config"], /\.config: this is a folder/);
  const persona = readFileSync(join(user.home, "SOUL.md"));
  refuses(["--page", PAGE, "--output", join(user.home, "SOUL.md")], /SOUL\.md: this file is not a preview/);
  assert.deepEqual(readFileSync(join(user.home, "SOUL.md")), persona);
  assert.equal(user.preview("--output", user.preview()), user.preview());
  writeTree(user.home, { "USER.local.md/a": "" });
  refuses(["--page", PAGE], /USER\.local\.md/);
});

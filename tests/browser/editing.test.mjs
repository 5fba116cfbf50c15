import assert from "node:assert/strict";
import { test } from "node:test";

import { open, withoutLocalLibraries } from "./support/browser.mjs";
import { CAPTURE } from "./support/capture.mjs";
import { Rig, eventually } from "./support/rig.mjs";

async function start(t, performer) {
  const rig = await Rig.start(t, { performer });
  const { page } = await open(t, rig, "/", { prepare: withoutLocalLibraries });
  const config = async () => (await (await fetch(`http://${rig.host}/api/config`)).json()).config;
  return { rig, page, config };
}

test("a new node goes to the performer who is shown", async (t) => {
  const { page, config } = await start(t, '[[performer]]\nname = "guest"\ninputs = ["phone"]\n[[output]]\nprotocol = "json"\nperformer = "guest"\nto = "SINK"');
  await page.locator("#nodes button", { hasText: "Add" }).waitFor();
  await page.locator("#performer").selectOption("guest");
  await page.locator("#nodes button", { hasText: "Add" }).click();
  const { performer } = await eventually("a node", config, (now) => now.performer.some((each) => each.curve_node));
  assert.deepEqual(performer.map((each) => each.curve_node?.length), [undefined, 1]);
});

test("a double click removes one node", async (t) => {
  const { page, config } = await start(t, '[[performer.curve_node]]\ntype = "smooth"\n'.repeat(3));
  await page.locator(".node button").first().dblclick({ delay: 150 });
  await page.locator("#nodes button", { hasText: "Add" }).click();
  const types = async () => (await config()).performer[0].curve_node.map((node) => node.type);
  assert.deepEqual(await eventually("the added node", types, (now) => now.includes("response-curve")), ["smooth", "smooth", "response-curve"]);
});

test("another target app keeps the user's address and face only", async (t) => {
  const { page, config } = await start(t, '[[output]]\nprotocol = "vmc"\nbones = "head"\nto = "SINK"');
  const before = (await config()).output[0];
  await page.locator("[name=target]").selectOption("vseeface");
  const after = await eventually("the profile", async () => (await config()).output[0], ({ profile }) => profile === "vseeface");
  assert.deepEqual([after.to, after.bones], [before.to, "head"]);
});

test("the last minute is kept on request, and saved", async (t) => {
  const { rig, page } = await start(t);
  rig.play(...CAPTURE);
  await page.getByRole("button", { name: "Keep the last minute ready" }).click();
  await page.getByRole("button", { name: "Save the last minute" }).click();
  await page.locator("#take", { hasText: /Saved .*\.mcap\. .* GB free/ }).waitFor();
});

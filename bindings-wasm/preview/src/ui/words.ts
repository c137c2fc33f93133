import type { Harness } from "../engine";
import { HARNESS_LABELS } from "../generated/harnesses";
import { type Child, h } from "./dom";

const NUMBERS = new Intl.NumberFormat("en");

export function number(value: number): string {
  return NUMBERS.format(value);
}

export function count(value: number, noun: string): string {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function harnessList(harnesses: Harness[]): string {
  return new Intl.ListFormat("en-GB").format(harnesses.map((harness) => HARNESS_LABELS[harness]));
}

/** One of the core's messages, with its `code spans` set as code. */
export function prose(text: string): Child[] {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? h("code", {}, part) : part));
}

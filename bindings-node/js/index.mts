// One copy serves `import` and `require`, so `instanceof MosaicError` holds across them.
export * from "./index.cjs";

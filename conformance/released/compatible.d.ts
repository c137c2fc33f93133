// What it means for today's declarations to keep a release's. The compiler does the comparing.

type Json = number | string | boolean | null | Json[] | { [key in string]: Json };

/** Every field of a type with each thing that it may hold, such as `.steps[].kind: "add"`. */
type Facts<Type, Path extends string = ""> = [Json] extends [Type]
  ? `${Path}: JSON`
  : FactsOfEach<Type, Path>;

type FactsOfEach<Type, Path extends string> = Type extends string
  ? `${Path}: ${string extends Type ? "string" : `"${Type}"`}`
  : Type extends number
    ? `${Path}: number`
    : Type extends boolean | null | undefined
      ? `${Path}: ${Type}`
      : Type extends Array<infer Item>
        ? Facts<Item, `${Path}[]`>
        : string extends keyof Type
          ? Facts<Type[keyof Type], `${Path}.*`>
          : { [Key in keyof Type & string]: Facts<Type[Key], `${Path}.${Key}`> }[keyof Type & string];

/** The fields and values that have been removed, renamed or given another type. */
export type Lost<Released, Today> = Exclude<Facts<Released>, Facts<Today>>;

/** A reply as a program has to read it, since any list of names or codes may grow. */
export type Open<Type> = [Json] extends [Type] ? unknown : OpenEach<Type>;

type OpenEach<Type> = Type extends string
  ? string
  : Type extends Array<infer Item>
    ? Array<Open<Item>>
    : Type extends object
      ? { [Key in keyof Type]: Open<Type[Key]> }
      : Type;

/** Compiles only if the first type can stand in for the second. */
export type Fits<Given extends Expected, Expected> = Given;

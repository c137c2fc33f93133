/** A file's content: a string if the bytes are UTF-8, and otherwise the bytes. */
export type Content = string | Uint8Array;

/** One thing in a machine, at an absolute path. A mode is `0o644` or `0o755` unless given. */
export type Entry =
  | { kind: "file"; path: string; content: Content; mode?: number | undefined }
  | { kind: "folder"; path: string; mode?: number | undefined }
  | { kind: "link"; path: string; target: string }
  /** A pipe, a socket or a device. */
  | { kind: "special"; path: string };

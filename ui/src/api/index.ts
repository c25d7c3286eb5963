// Everything that screens know of the core and the desktop.

export * from "./desktop";
export type * from "./generated";
export * from "./queries";
export * from "./rpc";

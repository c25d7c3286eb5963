// Everything that screens are built from.

export * from "./Button";
export * from "./CodeBlock";
export * from "./CodeEditor";
export * from "./Dialog";
export * from "./DiffView";
export * from "./fields";
export * from "./format";
export { extensionOf } from "./highlight";
export * from "./layout";
export * from "./Markdown";
export * from "./Menu";
export * from "./schema";
export * from "./SchemaFields";
export * from "./status";
export * from "./Tabs";
export * from "./Time";
export * from "./toast";
export * from "./VirtualList";

// Turns a tool's JSON Schema into form fields, and what was typed into arguments. The core checks those.

type Schema = {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  default?: unknown;
  items?: Schema;
  properties?: Record<string, Schema | null>;
};

export type SchemaField = {
  name: string;
  /** `lines` is a list of texts, one a line; `any` has no type; `json` is whatever has no simpler control. */
  control: "text" | "number" | "choice" | "lines" | "any" | "json";
  type: string;
  required: boolean;
  description?: string;
  choices: unknown[];
  fallback?: string;
};

export function fieldsOf(schema: unknown, required: string[]): SchemaField[] {
  return Object.entries((schema as Schema).properties ?? {}).map(([name, given]) => {
    const property = given ?? {};
    const types = [property.type ?? []].flat().filter((type) => type !== "null");
    const type = types.join(" or ") || "any";
    const choices = Array.isArray(property.enum) ? property.enum : type === "boolean" ? [true, false] : [];
    return {
      name,
      control: choices.length > 0 ? "choice" : controlFor(type, property),
      type,
      required: required.includes(name),
      description: property.description === undefined ? undefined : asText(property.description),
      choices,
      fallback: property.default === undefined ? undefined : asText(property.default),
    };
  });
}

function controlFor(type: string, property: Schema): SchemaField["control"] {
  if (type === "string") return "text";
  if (type === "any") return typeof property.default === "string" ? "text" : "any";
  if (type === "number" || type === "integer") return "number";
  return type === "array" && property.items?.type === "string" ? "lines" : "json";
}

export const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

/** Empty fields are left out. Throws, naming the field, where its text cannot be read. */
export function argumentsOf(
  fields: SchemaField[],
  typed: ReadonlyMap<string, string>,
): Record<string, unknown> {
  return Object.fromEntries(
    fields.flatMap((field) => {
      const text = typed.get(field.name);
      return text ? [[field.name, valueOf(field, text)]] : [];
    }),
  );
}

function valueOf({ name, control, choices }: SchemaField, text: string): unknown {
  switch (control) {
    case "text":
      return text;
    case "choice":
      return choices[Number(text)];
    case "lines":
      return text.split("\n").filter(Boolean);
    case "number":
      if (!text.trim() || !Number.isFinite(Number(text)))
        throw new Error(`${name} must be a number, such as 2.`);
      return Number(text);
    case "any":
      // Only what JSON spells exactly so stops being text: 25 is a number, but 007 and 1.10 are not.
      try {
        const value: unknown = JSON.parse(text);
        return typeof value === "number" && String(value) !== text ? text : value;
      } catch {
        return text;
      }
    case "json":
      return parseJson(name, text);
  }
}

export function parseJson(name: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`${name} must be JSON. ${(cause as Error).message}`, { cause });
  }
}

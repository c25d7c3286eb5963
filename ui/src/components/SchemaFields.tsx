// The controls for a schema's fields. Enter submits the form, and Shift+Enter starts a new line.

import type { KeyboardEvent } from "react";
import { Input, Select, TextArea } from "./fields";
import { asText, type SchemaField } from "./schema";
import "./SchemaFields.css";

type FieldsProps = {
  fields: SchemaField[];
  typed: ReadonlyMap<string, string>;
  onChange: (typed: Map<string, string>) => void;
};

export function SchemaFields({ fields, typed, onChange }: FieldsProps) {
  return fields.map((field) => (
    <div key={field.name} className="schema-field">
      <div>
        <div className="mono">{field.name}</div>
        <div className="faint small">{field.required ? `${field.type}, required` : field.type}</div>
      </div>
      <div className="field">
        <Control
          field={field}
          text={typed.get(field.name) ?? ""}
          onChange={(text) => onChange(new Map(typed).set(field.name, text))}
        />
        {field.description && <span className="faint small">{field.description}</span>}
      </div>
    </div>
  ));
}

const placeholders = { text: undefined, lines: "One item a line", any: "Text or JSON", json: "JSON" };

type ControlProps = { field: SchemaField; text: string; onChange: (text: string) => void };

function Control({ field: { name, control, required, choices, fallback }, text, onChange }: ControlProps) {
  const shared = {
    "aria-label": name,
    "aria-required": required,
    value: text,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  };
  if (control === "number") return <Input inputMode="decimal" placeholder={fallback} {...shared} />;
  if (control === "choice") {
    return (
      <Select {...shared}>
        <option value="">{fallback === undefined ? "Not set" : `Default (${fallback})`}</option>
        {choices.map((choice, index) => (
          <option key={index} value={index}>
            {asText(choice)}
          </option>
        ))}
      </Select>
    );
  }
  const isText = control === "text" || control === "any";
  return (
    <TextArea
      className={control === "json" ? "mono" : undefined}
      rows={Math.min(12, Math.max(isText ? 1 : 2, text.split("\n").length))}
      placeholder={fallback ?? placeholders[control]}
      onKeyDown={isText ? submitOnEnter : undefined}
      {...shared}
    />
  );
}

function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

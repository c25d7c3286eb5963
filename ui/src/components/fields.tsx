// Form controls. Each takes a label, or stands inside a `Field` that gives it one.

import { clsx } from "clsx";
import { ChevronDown, LoaderCircle, Search } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import "./fields.css";

type FieldProps = { label: ReactNode; hint?: ReactNode; children: ReactNode };

export function Field({ label, hint, children }: FieldProps) {
  return (
    <label className="field">
      <span className="field-label">{label}</span>
      {children}
      {hint && <span className="faint small">{hint}</span>}
    </label>
  );
}

const verbatim = { spellCheck: false, autoCapitalize: "off", autoCorrect: "off", autoComplete: "off" };

export function Input({ className, ...rest }: ComponentProps<"input">) {
  return <input className={clsx("input", className)} {...verbatim} {...rest} />;
}

export function TextArea({ className, ...rest }: ComponentProps<"textarea">) {
  return <textarea className={clsx("input", className)} rows={3} {...verbatim} {...rest} />;
}

export function Select(props: ComponentProps<"select">) {
  return (
    <span className="select">
      <select className="input" {...props} />
      <ChevronDown />
    </span>
  );
}

type SearchProps = { value: string; onChange: (value: string) => void; placeholder?: string; busy?: boolean };

/** The screen's search box: the search shortcut finds it, and Down leads into the list below. */
export function SearchInput({ value, onChange, placeholder = "Search", busy }: SearchProps) {
  return (
    <span className="search">
      {busy ? <LoaderCircle className="spin" /> : <Search />}
      <Input
        type="search"
        aria-label="Search"
        placeholder={placeholder}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => {
          if (event.key === "Escape") onChange("");
          if (event.key === "ArrowDown" || event.key === "Enter") {
            event.preventDefault();
            event.currentTarget.closest(".pane")?.querySelector<HTMLElement>(".list")?.focus();
          }
        }}
      />
    </span>
  );
}

type SwitchProps = Omit<ComponentProps<"button">, "onChange"> & {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
};

export function Switch({ label, checked, onChange, ...rest }: SwitchProps) {
  return (
    <button
      type="button"
      role="switch"
      className="switch"
      aria-label={label}
      aria-checked={checked}
      onClick={() => onChange(!checked)}
      {...rest}
    />
  );
}

type SegmentedProps<T> = {
  label: string;
  value: T;
  options: readonly { value: T; label: ReactNode }[];
  onChange: (value: T) => void;
};

export function Segmented<T extends string>({ label, value, options, onChange }: SegmentedProps<T>) {
  return (
    <div role="group" aria-label={label} className="segmented">
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
        >
          {option.label}
        </button>
      ))}
    </div>
  );
}

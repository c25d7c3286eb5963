// Buttons. One that shows only an icon must be given a label.

import { clsx } from "clsx";
import { Check, Copy, LoaderCircle, type LucideIcon } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { notifyFailure } from "./toast";
import "./Button.css";

type ButtonProps = ComponentProps<"button"> & {
  variant?: "primary" | "secondary" | "ghost" | "danger";
  icon?: LucideIcon;
  busy?: boolean;
};

export function Button({
  variant = "secondary",
  icon: Icon,
  busy,
  className,
  children,
  ...rest
}: ButtonProps) {
  return (
    <button
      type="button"
      className={clsx("button", `button-${variant}`, className)}
      {...rest}
      // Unlike `disabled`, this keeps the keyboard's focus on the button.
      aria-disabled={busy}
      onClick={busy ? (event) => event.preventDefault() : rest.onClick}
    >
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

type IconButtonProps = Omit<ButtonProps, "children"> & { label: string; icon: LucideIcon };

export function IconButton({ label, className, ...rest }: IconButtonProps) {
  return (
    <Button
      variant="ghost"
      aria-label={label}
      title={label}
      className={clsx("button-icon", className)}
      {...rest}
    />
  );
}

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }) {
  const [copied, setCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(true), notifyFailure);
  const reset = () => setCopied(false);
  return (
    <IconButton
      label={copied ? "Copied" : label}
      icon={copied ? Check : Copy}
      onClick={copy}
      onBlur={reset}
      onMouseLeave={reset}
    />
  );
}

// Modal dialogs, and `confirm` for a plain yes or no.

import * as Radix from "@radix-ui/react-dialog";
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { create } from "zustand";
import { Button, IconButton } from "./Button";
import "./overlays.css";

type DialogProps = {
  title: string;
  description?: ReactNode;
  size?: "small" | "medium" | "large";
  footer?: ReactNode;
  onClose: () => void;
  children?: ReactNode;
};

/** Open while it is rendered. It focuses its `data-autofocus` element, or else itself. */
export function Dialog({ title, description, size = "medium", footer, onClose, children }: DialogProps) {
  const [opener] = useState(document.activeElement as HTMLElement | null);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="scrim" />
        <Radix.Content
          className={`dialog dialog-${size}`}
          {...(!description && { "aria-describedby": undefined })}
          onInteractOutside={(event) => event.preventDefault()}
          onOpenAutoFocus={(event) => {
            event.preventDefault();
            const dialog = event.target as HTMLElement;
            (dialog.querySelector<HTMLElement>("[data-autofocus]") ?? dialog).focus();
          }}
          onCloseAutoFocus={() => opener?.focus()}
        >
          <header>
            <div className="grow">
              <Radix.Title>{title}</Radix.Title>
              {description && <Radix.Description className="soft">{description}</Radix.Description>}
            </div>
            <IconButton label="Close" icon={X} onClick={onClose} />
          </header>
          {children && <div className="dialog-body stack">{children}</div>}
          {footer && <footer className="row wrap">{footer}</footer>}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

type Confirmation = {
  title: string;
  description: string;
  action: string;
  danger?: boolean;
  detail?: ReactNode;
};

const usePending = create<{ pending?: Confirmation & { settle: (agreed: boolean) => void } }>(() => ({}));

export function confirm(confirmation: Confirmation): Promise<boolean> {
  usePending.getState().pending?.settle(false);
  return new Promise((resolve) => {
    const settle = (agreed: boolean) => {
      usePending.setState({ pending: undefined });
      resolve(agreed);
    };
    usePending.setState({ pending: { ...confirmation, settle } });
  });
}

export function Confirmations() {
  const { pending } = usePending();
  if (!pending) return null;
  const { title, description, action, danger, detail, settle } = pending;
  const footer = (
    <>
      <Button data-autofocus={danger || undefined} onClick={() => settle(false)}>
        Cancel
      </Button>
      <Button data-autofocus variant={danger ? "danger" : "primary"} onClick={() => settle(true)}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog
      size="small"
      title={title}
      description={description}
      footer={footer}
      onClose={() => settle(false)}
    >
      {detail}
    </Dialog>
  );
}

// Short notices in the corner: what happened, with Undo; what failed; and progress, with Cancel.

import { CircleAlert, CircleCheck, LoaderCircle } from "lucide-react";
import { Toaster, toast } from "sonner";
import type { Progress } from "../api";
import "sonner/dist/styles.css";
import "./overlays.css";

export function Toasts() {
  return (
    <Toaster
      position="bottom-right"
      offset={20}
      gap={8}
      expand
      closeButton
      icons={{
        success: <CircleCheck className="good" />,
        error: <CircleAlert className="bad" />,
        loading: <LoaderCircle className="spin" />,
      }}
      toastOptions={{ unstyled: true, className: "toast", closeButtonAriaLabel: "Dismiss" }}
    />
  );
}

let undoable: { id: string | number; undo: () => void } | undefined;

export function notify(title: string, options: { detail?: string; undo?: () => Promise<unknown> } = {}) {
  const { detail: description, undo } = options;
  if (!undo) return void toast.success(title, { description });

  // One Undo at a time, so that it is never unclear what the button or the shortcut takes back.
  if (undoable) toast.dismiss(undoable.id);
  const forget = () => {
    if (undoable?.id === id) undoable = undefined;
  };
  const action = { label: "Undo", onClick: undoLast };
  const id = toast.success(title, {
    description,
    action,
    duration: 15_000,
    onDismiss: forget,
    onAutoClose: forget,
  });
  undoable = { id, undo: () => undo().catch(notifyFailure) };
}

export function undoLast() {
  if (!undoable) return;
  const { id, undo } = undoable;
  undoable = undefined;
  toast.dismiss(id);
  undo();
}

export function notifyFailure(error: Error) {
  if (!("code" in error && error.code === "CANCELLED")) toast.error(error.message, { duration: Infinity });
}

/** Runs `work`. Unless it is over at once, a toast shows its steps and offers Cancel. */
export async function withProgress<T>(
  title: string,
  work: (options: { signal: AbortSignal; onProgress: (step: Progress) => void }) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const id = `progress-${Math.random()}`;
  let step: Progress = { message: "", done: 0, total: 0 };
  const show = () => {
    if (controller.signal.aborted) return;
    const cancel = { label: "Cancel", onClick: () => controller.abort() };
    toast.loading(title, { id, action: cancel, description: <ProgressBar {...step} /> });
  };
  const timer = setInterval(show, 250);
  try {
    return await work({ signal: controller.signal, onProgress: (next) => (step = next) });
  } finally {
    clearInterval(timer);
    toast.dismiss(id);
  }
}

function ProgressBar({ message, done, total }: Progress) {
  return (
    <>
      <div className="truncate">{message}</div>
      {total ? <progress aria-label="Progress" value={done} max={total} /> : null}
    </>
  );
}

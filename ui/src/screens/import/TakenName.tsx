// For a name that is taken: replace its holder, or keep both under a new name.

import { type Imported, useCommand } from "../../api";
import { Input, Segmented } from "../../components";
import { freeName, isTaken } from "./names";

/** Tells whether a new name can be used. `undefined` stands for replacing. */
export function useNewNames() {
  const installed = useCommand("list", {}, ["library"]).data ?? [];
  const isUsable = (one: Imported, name: string | undefined) =>
    name === undefined || (name.trim() !== "" && !isTaken(installed, { kind: one.kind, name }));
  return { installed, isUsable };
}

type TakenProps = {
  one: Imported;
  newName: string | undefined;
  onChange: (name: string | undefined) => void;
};

export function TakenName({ one, newName, onChange }: TakenProps) {
  const { installed, isUsable } = useNewNames();
  return (
    <div className="row wrap taken-name">
      <Segmented
        label="What to do with the taken name"
        value={newName === undefined ? "replace" : "both"}
        onChange={(choice) => onChange(choice === "both" ? freeName(one, installed) : undefined)}
        options={[
          { value: "replace", label: "Replace it" },
          { value: "both", label: "Keep both" },
        ]}
      />
      {newName === undefined ? (
        <span className="soft small">The installed version stays in its history.</span>
      ) : (
        <>
          <span className="soft">as</span>
          <Input aria-label="New name" value={newName} onChange={(event) => onChange(event.target.value)} />
          {!isUsable(one, newName) && <span className="bad small">Choose a name that is free.</span>}
        </>
      )}
    </div>
  );
}

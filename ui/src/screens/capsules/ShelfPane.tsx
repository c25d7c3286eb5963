// The list side's frame: the three shelves, search and filters, and the way back to unsaved drafts.

import { Layers, DatabaseZap, Download, PencilLine, Plus, Trash2, Upload } from "lucide-react";
import type { ReactNode } from "react";
import type { CapsuleFacet, CapsuleFacets } from "../../api";
import { Button, IconButton, Menu, Pane, SearchInput, Segmented, Select } from "../../components";
import { adoptMoss, exportCapsules, purge } from "./actions";
import { NEW, newCapsule, useDrafts } from "./drafts";
import { importCapsules } from "./ImportProblems";
import { MossOffer } from "./MossOffer";
import { compose, narrow, openCapsule, useCapsuleView } from "./view";

type Props = { facets: CapsuleFacets | undefined; count?: number; pager?: ReactNode; children: ReactNode };

export function ShelfPane({ facets, count, pager, children }: Props) {
  const { shelf, query, workspace, tag } = useCapsuleView();
  const actions = (
    <>
      <Menu
        label="More"
        groups={[
          [
            { label: "Import a file…", icon: Download, run: importCapsules },
            { label: workspace ? `Export ${workspace}…` : "Export all…", icon: Upload, run: exportCapsules },
          ],
          [{ label: "Adopt from Moss", icon: DatabaseZap, run: adoptMoss }],
        ]}
      />
      <IconButton label="Compose" icon={Layers} onClick={() => compose([])} />
      <Button variant="primary" icon={Plus} aria-label="New capsule" onClick={newCapsule}>
        New
      </Button>
    </>
  );
  const toolbar = (
    <>
      <Segmented
        label="Show"
        value={shelf}
        onChange={(value) => narrow({ shelf: value })}
        options={[
          { value: "capsules", label: "Active" },
          { value: "runs", label: "Runs" },
          { value: "trash", label: "Trash" },
        ]}
      />
      <SearchInput
        value={query}
        onChange={(text) => narrow({ query: text })}
        placeholder={shelf === "runs" ? "Search run ids" : "Search text, titles and tags"}
      />
      {shelf !== "runs" && (
        <div className="capsule-filters">
          <Facet name="Workspace" value={workspace} all={facets?.workspaces} field="workspace" />
          <Facet name="Tag" value={tag} all={facets?.tags} field="tag" />
        </div>
      )}
    </>
  );
  return (
    <Pane title="Capsules" count={count} actions={actions} toolbar={toolbar}>
      <MossOffer className="capsule-offer" />
      <Unsaved />
      {children}
      {pager}
      {shelf === "trash" && Boolean(facets?.deleted) && (
        <footer className="row pane-footer">
          <Button variant="ghost" icon={Trash2} onClick={() => purge()}>
            Empty the trash
          </Button>
        </footer>
      )}
    </Pane>
  );
}

type FacetProps = { name: string; field: "workspace" | "tag"; value: string; all?: CapsuleFacet[] };

function Facet({ name, field, value, all = [] }: FacetProps) {
  const isListed = !value || all.some((facet) => facet.name === value);
  return (
    <Select aria-label={name} value={value} onChange={(event) => narrow({ [field]: event.target.value })}>
      <option value="">All {field}s</option>
      {!isListed && <option value={value}>{value}</option>}
      {all.map((facet) => (
        <option key={facet.name} value={facet.name}>
          {facet.name} ({facet.count.toLocaleString()})
        </option>
      ))}
    </Select>
  );
}

function Unsaved() {
  const drafts = Object.entries(useDrafts((state) => state.edits));
  if (drafts.length === 0) return null;
  return (
    <div className="capsule-unsaved" role="group" aria-label="Unsaved drafts">
      {drafts.map(([id, draft]) => {
        const name = draft?.fields.title || draft?.fields.name || (id === NEW ? "New capsule" : "Unnamed");
        return (
          <Button key={id} variant="ghost" icon={PencilLine} onClick={() => openCapsule(id)}>
            <span className="truncate">Draft: {name}</span>
          </Button>
        );
      })}
    </div>
  );
}

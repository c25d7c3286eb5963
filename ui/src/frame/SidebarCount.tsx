// The number beside a sidebar entry.

export function SidebarCount({ count }: { count: number | undefined }) {
  return count ? <span className="sidebar-count">{count > 99 ? "99+" : count}</span> : null;
}

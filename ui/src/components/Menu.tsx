// A drop-down of actions or of choices, behind an icon button.

import * as Radix from "@radix-ui/react-dropdown-menu";
import { Check, Ellipsis, type LucideIcon } from "lucide-react";
import { IconButton } from "./Button";
import "./overlays.css";

export type MenuItem = {
  label: string;
  run: () => void;
  icon?: LucideIcon;
  checked?: boolean;
  shortcut?: string;
};

type MenuProps = {
  label: string;
  icon?: LucideIcon;
  /** Shows the button as in effect, as for a filter. */
  active?: boolean;
  /** A line separates the groups. */
  groups: (MenuItem | false)[][];
};

export function Menu({ label, icon = Ellipsis, active, groups }: MenuProps) {
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>
        <IconButton label={label} icon={icon} className={active ? "menu-active" : undefined} />
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content className="menu" align="end" sideOffset={5} collisionPadding={8}>
          {groups.map((items, group) => (
            <Radix.Group key={group} className="menu-group">
              {items.map((item) => item && <Item key={item.label} {...item} />)}
            </Radix.Group>
          ))}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

function Item({ label, run, icon: Icon, checked, shortcut }: MenuItem) {
  const content = (
    <>
      {Icon && <Icon />}
      <span className="grow truncate">{label}</span>
      {shortcut && <kbd>{shortcut}</kbd>}
      {checked && <Check />}
    </>
  );
  return checked === undefined ? (
    <Radix.Item className="menu-item" onSelect={() => run()}>
      {content}
    </Radix.Item>
  ) : (
    <Radix.CheckboxItem className="menu-item" checked={checked} onSelect={() => run()}>
      {content}
    </Radix.CheckboxItem>
  );
}

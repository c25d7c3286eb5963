// Saves every row of a view or a query as CSV.

import { Download } from "lucide-react";
import { chooseSavePath, type RowSource, useAction } from "../../api";
import { Button, count, notify } from "../../components";

type ExportProps = { path: string; source: RowSource; fileName: string };

export function ExportButton({ path, source, fileName }: ExportProps) {
  const save = useAction("export_rows");
  const choose = async () => {
    const file = await chooseSavePath("Export as CSV", `${fileName}.csv`);
    if (!file) return;
    save.mutate(
      { name: path, source, file },
      {
        onSuccess: ({ rows, secrets_left_out }) =>
          notify(`Exported ${count(rows, "row")}`, {
            detail: secrets_left_out > 0 ? `${count(secrets_left_out, "secret")} left out of ${file}` : file,
          }),
      },
    );
  };
  return (
    <Button icon={Download} busy={save.isPending} onClick={choose}>
      Export CSV
    </Button>
  );
}

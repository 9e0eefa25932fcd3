// RDKit, in WebAssembly. It reads and checks molecules, finds aromaticity and stereo, and writes canonical SMILES.
import { createRequire } from "node:module";
import vm from "node:vm";
import type { Log, MainModule, Mol } from "@rdkit/rdkit";
import type { ConnectionTable } from "./connection-table.js";
import { fromJson, toJson } from "./rdkit-json.js";

const KEEP_HYDROGENS = JSON.stringify({ removeHs: false });
const UNCHECKED = JSON.stringify({ removeHs: false, sanitize: false, assignStereo: false });

export interface Written {
  smiles: string;
  /** The table's atoms, in the order of the text. */
  order: number[];
}

/** Valid only inside the function that is given it. */
export interface Parsed {
  table: ConnectionTable;
  write(): Written;
  /** The CIP labels by atom. They take longer than the table's, and cover stereo across a ring too. */
  cipLabels(): [number, string][];
}

/** What RDKit logged when it turned a molecule down. */
export class Refusal {
  constructor(readonly log: string) {}
}

function written(mol: Mol): Written {
  const smiles = mol.get_smiles();
  return { smiles, order: (mol.get_prop("_smilesAtomOutputOrder").match(/\d+/g) ?? []).map(Number) };
}

export class Rdkit {
  /** A call was cut short, so its memory can no longer be trusted. */
  broken = false;
  private readonly log: Log | null;

  private constructor(private readonly module: MainModule) {
    module.use_legacy_stereo_perception(true);
    module.allow_non_tetrahedral_chirality(false);
    this.log = module.set_log_capture("rdApp.*");
  }

  static async load(): Promise<Rdkit> {
    const create: (options: object) => Promise<MainModule> = createRequire(import.meta.url)("@rdkit/rdkit");
    return new Rdkit(await create({ print: () => {}, printErr: () => {} }));
  }

  /** A SMILES keeps the hydrogens that it writes as atoms, and a molfile loses most. */
  read<R>(format: "smiles" | "molfile", text: string, use: (parsed: Parsed) => R): R | Refusal {
    return this.withMol(text, format === "smiles" ? KEEP_HYDROGENS : "{}", (mol) =>
      use({
        table: fromJson(mol.get_json()),
        write: () => written(mol),
        cipLabels: () => JSON.parse(mol.get_stereo_tags()).CIP_atoms,
      }),
    );
  }

  /** Checks nothing, so the text is canonical only once it has been read and written again. */
  write(table: ConnectionTable): Written | Refusal {
    return this.withMol(toJson(table), UNCHECKED, written);
  }

  /** Each atom's x and y in a flat picture, in the order of the text. */
  layOut(smiles: string, isSanitized: boolean): number[][] | Refusal {
    return this.withMol(smiles, isSanitized ? KEEP_HYDROGENS : UNCHECKED, (mol) => {
      mol.set_new_coords();
      return mol.get_coords();
    });
  }

  /** Gives nothing if the work aborts, or outlasts `seconds`. Watching the time costs as much as a small molecule. */
  attempt<R>(work: () => R, seconds?: number): R | undefined {
    try {
      return seconds ? vm.runInNewContext("work()", { work }, { timeout: 1000 * seconds }) : work();
    } catch {
      this.broken = true;
      return undefined;
    }
  }

  private withMol<R>(text: string, options: string, use: (mol: Mol) => R): R | Refusal {
    this.log?.clear_buffer();
    const mol = this.module.get_mol(text, options);
    if (!mol) return new Refusal(this.log?.get_buffer() ?? "");
    // After a throw the whole module is dropped, and this object with it.
    const result = use(mol);
    mol.delete();
    return result;
  }
}

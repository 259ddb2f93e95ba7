// What is slow the first time, asked for while the user reads the first screen.
import { holdersScript } from "./Holders";
import type { Scope } from "./scope";
import { sql } from "./sql";
import { instancesScript } from "./views/ClassView";
import { fieldsBelow, objectsBelow } from "./views/dominatorLevels";
import { flameScript } from "./views/Flame";
import { loadersScript } from "./views/Groups";
import { threadsScript } from "./views/Threads";
import { wasteScript } from "./views/Waste";

export function warmUpScripts(scope: Scope): string[] {
  if (scope.dump.kind !== "graph") return [flameScript(scope, {})];
  return [
    instancesScript(scope, "", 0),
    holdersScript(sql`NULL, NULL`),
    objectsBelow(scope, null).script,
    fieldsBelow(scope).script,
    flameScript(scope, {}),
    wasteScript(scope),
    scope.abilities.has_threads ? threadsScript(scope) : [],
    scope.abilities.has_loaders ? loadersScript(scope) : [],
  ].flat();
}

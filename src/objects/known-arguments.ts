import type { z } from "zod";
import { beingUpdated } from "../model/failure.ts";
import { isObject } from "../model/parse.ts";

/**
 * Refuses a value that holds a field or a choice that this release's schema lacks, at any depth. The Worker
 * has already parsed the value, so that happens only just after a deploy, in an object that still runs the
 * previous release. Ignoring what was asked for could be worse than failing.
 */
export function requireKnown(schema: z.core.$ZodType, value: unknown): void {
  if (!isKnown(schema, value)) throw beingUpdated();
}

/** Parsing again would not do: the value is what a schema gave, which is not always what it takes. */
function isKnown(schema: z.core.$ZodType, value: unknown): boolean {
  if (value === undefined || value === null) return true;
  // Every schema is one of zod's own kinds, which `type` tells apart.
  const { def } = (schema as z.core.$ZodTypes)._zod;
  switch (def.type) {
    case "optional":
    case "nullable":
    case "default":
      return isKnown(def.innerType, value);
    case "pipe":
      return isKnown(def.out, value);
    case "enum":
      return isRewritten(def) || Object.values<unknown>(def.entries).includes(value);
    case "array":
      if (!Array.isArray(value) || isRewritten(def)) return true;
      return value.every((item) => isKnown(def.element, item));
    case "object": {
      if (!isObject(value) || isRewritten(def)) return true;
      const takesAnyField = def.catchall !== undefined && def.catchall._zod.def.type !== "never";
      return Object.keys(value).every((name) => {
        const field = Object.hasOwn(def.shape, name) ? def.shape[name] : undefined;
        return field ? isKnown(field, value[name]) : takesAnyField;
      });
    }
    default:
      return true;
  }
}

/** A vendor's schema may `overwrite` its value with anything. */
function isRewritten({ checks }: z.core.$ZodTypeDef): boolean {
  return checks?.some((check) => check._zod.def.check === "overwrite") ?? false;
}

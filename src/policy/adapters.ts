import { z } from 'zod';

export const declaredAdapterSchema = z.strictObject({ id: z.string() });

export type DeclaredAdapter = z.output<typeof declaredAdapterSchema>;

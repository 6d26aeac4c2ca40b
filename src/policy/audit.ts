import { z } from 'zod';

export const auditSchema = z.strictObject({
  capture: z.enum(['none', 'findings', 'all']).default('none'),
});

export type AuditSettings = z.output<typeof auditSchema>;

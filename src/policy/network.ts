import { z } from 'zod';

export const networkSchema = z.strictObject({});

export type NetworkSettings = z.output<typeof networkSchema>;

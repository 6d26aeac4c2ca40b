import { newSqlite } from '../store/locations.js';
import { trailContract } from './trail-contract.js';

trailContract(newSqlite);

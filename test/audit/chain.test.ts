import { newSqlite } from '../store/locations.js';
import { chainContract } from './chain-contract.js';

chainContract(newSqlite);

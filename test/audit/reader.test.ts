import { newSqlite } from '../store/locations.js';
import { readerContract } from './reader-contract.js';

readerContract(newSqlite);

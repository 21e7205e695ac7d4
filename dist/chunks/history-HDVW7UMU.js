import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a}from"./chunk-4OI6OHTO.js";import"./chunk-JM4SEVBR.js";import"./chunk-UVQMYJTY.js";import"./chunk-ZL5IUAQJ.js";import"./chunk-YLGPAAOO.js";import"./chunk-HFHZAMUV.js";export{a as historyBlocks};

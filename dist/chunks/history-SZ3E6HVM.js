import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a}from"./chunk-HLGIA2XK.js";import"./chunk-NM2AVIR2.js";import"./chunk-DNU36NIN.js";import"./chunk-44IU65JM.js";import"./chunk-AAY5GSNN.js";import"./chunk-HFHZAMUV.js";export{a as historyBlocks};

import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a}from"./chunk-HEXQD4RG.js";import"./chunk-GXEVB772.js";import"./chunk-FV6GCGYU.js";import"./chunk-OXAQZOAB.js";import"./chunk-GPB5A36N.js";import"./chunk-SZD6CZCK.js";import"./chunk-NTDBWNEK.js";import"./chunk-YTEEYUIR.js";import"./chunk-HFHZAMUV.js";export{a as openReports};

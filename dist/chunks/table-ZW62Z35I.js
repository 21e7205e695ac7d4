import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a,b,c}from"./chunk-T7PE5XIQ.js";import"./chunk-K3IKMQOT.js";import"./chunk-NXZ4YVU2.js";import"./chunk-BXQ4PWDU.js";import"./chunk-B5SV5772.js";import"./chunk-XEVR6ROW.js";import"./chunk-HFHZAMUV.js";export{b as isPromptfooTable,a as readTable,c as readTableCases};

import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a,b,c}from"./chunk-ILZG5GVC.js";import"./chunk-K3IKMQOT.js";import"./chunk-W7RGEZ4C.js";import"./chunk-B5SV5772.js";import"./chunk-XEVR6ROW.js";import"./chunk-HFHZAMUV.js";export{b as isPromptfooTable,a as readTable,c as readTableCases};
